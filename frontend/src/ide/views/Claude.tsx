/** Asking Claude for a strategy, or for a change to the open one. */

import { Check, Dna, FileInput, KeyRound, Sparkles, X } from "lucide-preact";
import { Difference } from "../editor/Difference";
import { Source } from "../editor/Source";
import { draftName, edit, openDraft, plain, source } from "../state/drafts";
import { slots } from "../state/jobs";
import { tell } from "../state/notices";
import { claudeForm, evolveForm } from "../state/options";
import { server, view } from "../state/session";
import type { Shown } from "../state/slot";
import { patch } from "../state/storage";
import { Button, Segments } from "../ui/Buttons";
import { MetricTable } from "../ui/Figures";
import { Card, Empty } from "../ui/Text";
import { spending } from "./Evolution";
import { Outcome } from "./Outcome";

function Idea({ result }: Shown<"idea">) {
  const open = () => {
    openDraft("idea", result.source, { base: null });
    slots.idea.clear();
    view.value = "run";
  };
  const actions = (
    <>
      <Button icon={X} onClick={() => slots.idea.clear()}>
        Discard
      </Button>
      <Button icon={FileInput} look="primary" onClick={open}>
        Open as a draft
      </Button>
    </>
  );
  return (
    <Card title="Claude's strategy" note={spending(result.claude)} actions={actions}>
      <Source text={result.source} />
    </Card>
  );
}

function Refinement({ request, result }: Shown<"refine">) {
  // Replacing a text that has changed since would lose the changes.
  const isCurrent = source.value === request.source;
  const accept = () => {
    if (isCurrent) edit({ source: plain(result.source) });
    else openDraft(`${request.name ?? "strategy"}-refined`, result.source, { base: null });
    slots.refine.clear();
    if (isCurrent) tell("Accepted. Undo in the editor takes it back.");
  };
  const actions = (
    <>
      <Button icon={X} onClick={() => slots.refine.clear()}>
        Reject
      </Button>
      <Button icon={Check} look="primary" onClick={accept}>
        {isCurrent ? "Accept" : "Accept as a new draft"}
      </Button>
    </>
  );
  return (
    <>
      <Card title="Claude's change" note={spending(result.claude)} actions={actions}>
        <Difference before={request.source} after={result.source} />
      </Card>
      <Card
        title="Before and after"
        note={
          result.after
            ? "On the first 80% of the bars, with the params' defaults"
            : "The new strategy cannot run on these bars"
        }
      >
        <MetricTable
          columns={[
            ["Before", result.before],
            ["After", result.after],
          ]}
        />
      </Card>
    </>
  );
}

export function Claude() {
  const { kind, text } = claudeForm.value;
  if (!server.value?.claude) {
    return (
      <Empty icon={KeyRound} title="The server has no key for Claude">
        <p>
          With <code>ANTHROPIC_API_KEY</code> set for <code>host serve</code>, Claude can write a
          strategy from your words, revise the open one, or guide an evolution.
        </p>
      </Empty>
    );
  }
  const guide = () => {
    patch(evolveForm, { claude: true });
    view.value = "evolve";
  };
  const isIdea = kind === "idea";
  const empty = (
    <Empty icon={Sparkles} title={isIdea ? "Describe a strategy" : "Say what should change"}>
      <p>
        {isIdea
          ? "Only your words are sent."
          : "Your words are sent with the source and its metrics on the first 80% of the bars. No bars are sent."}{" "}
        Nothing changes until you accept the reply.
      </p>
    </Empty>
  );
  return (
    <>
      <section class="card prompt" aria-label="Options">
        <header>
          <Segments<typeof kind>
            label="What to ask for"
            value={kind}
            onChange={(next) => patch(claudeForm, { kind: next })}
            options={[
              ["idea", "A new strategy"],
              ["refine", `Refine ${draftName.value}`],
            ]}
          />
          <span class="spacer" />
          <Button icon={Dna} look="quiet" onClick={guide}>
            Guide an evolution
          </Button>
        </header>
        <textarea
          aria-label="Your words for Claude"
          rows={3}
          value={text}
          placeholder={
            isIdea
              ? "Buy sharp dips in an uptrend, and leave on the first bounce"
              : "Trade less, and cut losses sooner"
          }
          onInput={({ currentTarget }) => patch(claudeForm, { text: currentTarget.value })}
        />
      </section>
      {isIdea ? (
        <Outcome key="idea" slot={slots.idea} empty={empty}>
          {(shown) => <Idea {...shown} />}
        </Outcome>
      ) : (
        <Outcome key="refine" slot={slots.refine} empty={empty}>
          {(shown) => <Refinement {...shown} />}
        </Outcome>
      )}
    </>
  );
}
