/** Buttons. If what one does fails, the user is told. */

import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { complain } from "../state/notices";

interface Common {
  onClick(): unknown;
  disabled?: boolean;
}

export const guarded = (act: () => unknown) => async () => {
  try {
    await act();
  } catch (error) {
    complain(error);
  }
};

interface Worded extends Common {
  icon?: LucideIcon;
  look?: "plain" | "primary" | "quiet" | "danger";
  title?: string;
  children: ComponentChildren;
}

export function Button({ icon: Icon, look = "plain", onClick, children, ...rest }: Worded) {
  return (
    <button type="button" class={`button ${look}`} onClick={guarded(onClick)} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  onClick,
  disabled,
}: Common & { icon: LucideIcon; label: string }) {
  return (
    <button
      type="button"
      class="button quiet icon"
      aria-label={label}
      title={label}
      disabled={disabled}
      onClick={guarded(onClick)}
    >
      <Icon />
    </button>
  );
}

interface Choices<T> {
  label: string;
  value: T;
  options: [T, string][];
  onChange(value: T): void;
}

/** One of a few choices, all in sight. */
export function Segments<T>({ label, value, options, onChange }: Choices<T>) {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([own, words]) => (
        <button
          type="button"
          key={words}
          aria-pressed={own === value}
          onClick={() => onChange(own)}
        >
          {words}
        </button>
      ))}
    </fieldset>
  );
}
