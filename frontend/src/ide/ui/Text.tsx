/** Cards, lists and notices that every view is made of. */

import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Verdict } from "../api/types";
import { CONCLUSIONS, capital } from "../logic/words";

/** Text whose `code` spans are set as code. Nothing else in it has a meaning. */
export function Ticked({ text }: { text: string }) {
  return (
    <span>
      {text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? <code>{part}</code> : part))}
    </span>
  );
}

interface Titled {
  title: string;
  note?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Card({ title, note, actions, children }: Titled) {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="note">{note}</span>
        {actions}
      </header>
      {children}
    </section>
  );
}

export function Facts({ facts }: { facts: [string, string | null | undefined][] }) {
  return (
    <dl class="facts">
      {facts.map(
        ([label, text]) =>
          text && (
            <>
              <dt>{capital(label)}</dt>
              <dd>
                <Ticked text={text} />
              </dd>
            </>
          ),
      )}
    </dl>
  );
}

export function Empty({ icon: Icon, title, children }: Titled & { icon: LucideIcon }) {
  return (
    <div class="empty">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Waiting({ children }: { children: ComponentChildren }) {
  return (
    <p class="waiting" role="status">
      <span class="spinner" /> {children}
    </p>
  );
}

export function Conclusion({ of }: { of: Verdict["conclusion"] }) {
  return <span class={`badge ${of}`}>{CONCLUSIONS[of]}</span>;
}

export function VerdictCard({ verdict }: { verdict: Verdict }) {
  return (
    <section class="card verdict" aria-label="Verdict">
      <header>
        <Conclusion of={verdict.conclusion} />
        <h2>{verdict.headline}</h2>
      </header>
      <Facts facts={verdict.points} />
    </section>
  );
}
