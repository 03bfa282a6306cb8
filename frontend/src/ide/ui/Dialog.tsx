/** Modal dialogs, on the browser's own, which keeps the focus in and gives it back. */

import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { faultOf } from "../api/client";
import { dismiss, type Question, question, toasts } from "../state/notices";
import { Button, IconButton } from "./Buttons";
import { Ticked } from "./Text";

interface Props {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

export function Dialog({ title, wide, onClose, children }: Props) {
  const [id, element] = [useId(), useRef<HTMLDialogElement>(null)];
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector("input")?.select();
    dialog?.querySelector<HTMLElement>("input, [type=submit]")?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} class={wide ? "wide" : undefined} aria-labelledby={id} onCancel={onClose}>
      <header>
        <h2 id={id}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

function Asked({ asked }: { asked: Question }) {
  const { title, wide, body, field, answers } = asked;
  const [text, setText] = useState(field?.value ?? "");
  const [problem, setProblem] = useState("");
  const [busy, setBusy] = useState(false);
  const close = () => {
    // An answer may have led to another question.
    if (question.peek() === asked) question.value = null;
  };
  const give = async (answer?: Question["answers"][number]) => {
    if (busy) return;
    if (field && !text.trim()) return setProblem(`Expected a ${field.label.toLowerCase()}.`);
    setBusy(true);
    try {
      await answer?.act(text);
      close();
    } catch (error) {
      setProblem(faultOf(error).message);
      setBusy(false);
    }
  };
  const last = answers.at(-1);
  return (
    <Dialog title={title} wide={wide} onClose={close}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void give(last);
        }}
      >
        {body}
        {field && (
          <label class="field">
            <span class="label">{field.label}</span>
            <input
              type="text"
              value={text}
              spellcheck={false}
              onInput={({ currentTarget }) => setText(currentTarget.value)}
            />
          </label>
        )}
        {problem && (
          <p class="refused" role="alert">
            <Ticked text={problem} />
          </p>
        )}
        <footer>
          <Button onClick={close}>Cancel</Button>
          {answers.slice(0, -1).map((answer) => (
            <Button
              key={answer.label}
              look={answer.danger ? "danger" : "plain"}
              onClick={() => give(answer)}
            >
              {answer.label}
            </Button>
          ))}
          <button type="submit" class={`button ${last?.danger ? "danger" : "primary"}`}>
            {last?.label}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

export function Notices() {
  const asked = question.value;
  return (
    <>
      {asked && <Asked key={asked} asked={asked} />}
      <div class="toasts" aria-live="polite">
        {toasts.value.map((toast) => (
          <div key={toast} class={toast.failed ? "toast failed" : "toast"}>
            <Ticked text={toast.text} />
            <IconButton icon={X} label="Dismiss" onClick={() => dismiss(toast)} />
          </div>
        ))}
      </div>
    </>
  );
}
