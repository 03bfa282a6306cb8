/** A form's fields. Text takes effect on Enter or on leaving, and an empty field is the default. */

import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { faultOf } from "../api/client";
import { type Limits, parseNumber, typed } from "../logic/numbers";
import { capital } from "../logic/words";
import { patch } from "../state/storage";
import { Help } from "./Help";

interface Bound<T> {
  label: string;
  value: T | undefined;
  onChange(value: T | undefined): void;
}

interface Extras {
  help?: string;
  disabled?: boolean;
  wide?: boolean;
}

/** The `value` and `onChange` of one key of a form. */
export function bind<T extends object, Key extends keyof T>(form: Signal<T>, key: Key) {
  const onChange = (value: T[Key] | undefined) => patch(form, { [key]: value } as Partial<T>);
  return { value: form.value[key], onChange };
}

interface Typing {
  id?: string;
  label: string;
  text: string;
  placeholder?: string;
  disabled?: boolean;
  /** It throws to refuse the text. */
  commit(text: string): void;
}

/** The element keeps what is being typed, so that a redrawing of the page cannot undo it. */
function Input({ label, text, commit, ...rest }: Typing) {
  const input = useRef<HTMLInputElement>(null);
  const [problem, setProblem] = useState("");
  const complain = (message: string) => {
    input.current?.setCustomValidity(message);
    setProblem(message);
  };
  const reset = () => {
    if (input.current) input.current.value = text;
    complain("");
  };
  useLayoutEffect(reset, [text]);
  const onChange = () => {
    try {
      const now = input.current?.value ?? "";
      if (now !== text) commit(now);
      complain("");
    } catch (error) {
      complain(faultOf(error).message);
    }
  };
  return (
    <span class="input">
      <input
        {...rest}
        ref={input}
        type="text"
        aria-label={label}
        aria-invalid={problem !== ""}
        autocomplete="off"
        spellcheck={false}
        onChange={onChange}
        onKeyDown={({ key }) => key === "Escape" && reset()}
      />
      {problem && (
        <span class="problem" role="alert">
          {problem}
        </span>
      )}
    </span>
  );
}

type Numeric = Bound<number> &
  Limits & { usual?: number | string; id?: string; disabled?: boolean };

export function NumberInput({ label, value, onChange, usual, id, disabled, ...limits }: Numeric) {
  const placeholder = typeof usual === "string" ? usual : typed(usual, limits);
  const commit = (text: string) => onChange(parseNumber(text, limits));
  return <Input {...{ id, label, placeholder, disabled, commit }} text={typed(value, limits)} />;
}

function Field({
  label,
  help,
  wide,
  children,
}: Extras & { label: string; children(id: string): ComponentChildren }) {
  const id = useId();
  return (
    <div class={wide ? "field wide" : "field"}>
      <span class="label">
        <label for={id}>{label}</label>
        {help && <Help about={label} text={help} />}
      </span>
      {children(id)}
    </div>
  );
}

export function NumberField(props: Numeric & Extras) {
  return <Field {...props}>{(id) => <NumberInput {...props} id={id} />}</Field>;
}

export function TextField(props: Bound<string> & Extras & { usual?: string }) {
  const { label, value = "", onChange, usual, disabled } = props;
  const commit = (text: string) => onChange(text.trim() || undefined);
  return (
    <Field {...props}>
      {(id) => <Input {...{ id, label, disabled, commit }} text={value} placeholder={usual} />}
    </Field>
  );
}

interface Listed<T> extends Extras {
  label: string;
  value: T;
  options: (readonly [T, string])[];
  onChange(value: T): void;
}

/** A value that is not among the options is shown all the same. */
export function SelectField<T>(props: Listed<T>) {
  const { value, onChange, disabled } = props;
  const isListed = props.options.some(([own]) => own === value);
  const options = isListed ? props.options : [...props.options, [value, String(value)] as const];
  const choose = (at: number) => onChange((options[at] ?? [value])[0]);
  return (
    <Field {...props}>
      {(id) => (
        <select
          id={id}
          disabled={disabled}
          value={options.findIndex(([own]) => own === value)}
          onChange={({ currentTarget }) => choose(currentTarget.selectedIndex)}
        >
          {options.map(([, words], at) => (
            <option value={at}>{words}</option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function CheckField({ label, value, onChange, help, disabled }: Bound<boolean> & Extras) {
  return (
    <div class="check">
      <label>
        <input
          type="checkbox"
          checked={value === true}
          disabled={disabled}
          onChange={({ currentTarget }) => onChange(currentTarget.checked || undefined)}
        />
        {label}
      </label>
      {help && <Help about={label} text={help} />}
    </div>
  );
}

interface Keys<T> {
  form: Signal<T>;
  keys: Record<keyof T, { type: string; help: string }>;
  /** The keys that have fields of their own. */
  but: (keyof T)[];
}

/** A plain field for each other key of a request, so that a new option is never out of reach. */
export function OtherFields<T extends object>({ form, keys, but }: Keys<T>) {
  const others = (Object.keys(keys) as (keyof T & string)[]).filter((key) => !but.includes(key));
  return others.map((key) => {
    const { type, help } = keys[key];
    const own = bind(form as Signal<Record<string, never>>, key);
    const props = { label: capital(key.replaceAll("_", " ")), help, ...own };
    if (type === "boolean") return <CheckField key={key} {...props} />;
    if (type === "string") return <TextField key={key} {...props} />;
    return <NumberField key={key} {...props} whole={type === "integer"} />;
  });
}
