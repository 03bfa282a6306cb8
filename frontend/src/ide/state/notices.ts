/** Passing messages, and questions that wait for an answer. */

import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { faultOf } from "../api/client";

export interface Toast {
  text: string;
  failed: boolean;
}

export const toasts = signal<Toast[]>([]);

export function dismiss(toast: Toast): void {
  toasts.value = toasts.peek().filter((other) => other !== toast);
}

/** A failure stays until it is dismissed. */
export function tell(text: string, failed = false): void {
  const toast = { text, failed };
  toasts.value = [
    ...toasts
      .peek()
      .filter((other) => other.text !== text)
      .slice(-2),
    toast,
  ];
  if (!failed) setTimeout(() => dismiss(toast), 3500);
}

export const complain = (error: unknown) => tell(faultOf(error).message, true);

export interface Question {
  title: string;
  body?: ComponentChildren;
  wide?: boolean;
  /** A text to type, which the chosen answer is given. */
  field?: { label: string; value: string };
  /** Beside Cancel. The last is the one that Enter gives. If one throws, the question stays. */
  answers: { label: string; danger?: boolean; act: (text: string) => unknown }[];
}

export const question = signal<Question | null>(null);

export function ask(asked: Question): void {
  question.value = asked;
}
