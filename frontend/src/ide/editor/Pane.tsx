/** The left of the page: the open drafts, the editor, its problems and the sliders. */

import {
  AlignLeft,
  Check,
  CircleX,
  Copy,
  FolderOpen,
  Pencil,
  Plus,
  Save,
  Trash,
  TriangleAlert,
  X,
} from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { commands, keysOf } from "../commands";
import { count } from "../logic/words";
import { checkFault, lastChecked } from "../state/compiler";
import { activeId, draft, drafts, isUnsaved, openDraft, source } from "../state/drafts";
import { BLANK } from "../state/example";
import { close, deleteFile, rename, saveAs } from "../state/files";
import { Button, IconButton } from "../ui/Buttons";
import { Ticked } from "../ui/Text";
import { Editor, focusEditor } from "./Editor";
import { Sliders } from "./Sliders";

function Drafts() {
  const [list, activeNow] = [useRef<HTMLUListElement>(null), draft.value.id];
  useEffect(() => {
    list.current?.querySelector(".active")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [activeNow]);
  return (
    <nav class="drafts" aria-label="Open strategies">
      <ul ref={list}>
        {drafts.value.map((one) => (
          <li key={one.id} class={one.id === activeNow ? "active" : undefined}>
            <button
              type="button"
              class="name"
              title={one.name}
              aria-current={one.id === activeNow}
              onClick={() => (activeId.value = one.id)}
            >
              {one.name}
            </button>
            {isUnsaved(one) && (
              <span class="unsaved" role="img" aria-label="Not saved" title="Not saved" />
            )}
            <IconButton icon={X} label={`Close ${one.name}`} onClick={() => close(one)} />
          </li>
        ))}
      </ul>
      <IconButton icon={Plus} label="New strategy" onClick={() => openDraft("untitled", BLANK)} />
    </nav>
  );
}

function Tools() {
  const own = draft.value;
  return (
    <div class="tools">
      <Button icon={FolderOpen} look="quiet" title={keysOf("open")} onClick={commands.open.act}>
        Open
      </Button>
      <Button icon={Save} look="quiet" title={keysOf("save")} onClick={commands.save.act}>
        Save
      </Button>
      <Button icon={AlignLeft} look="quiet" title={keysOf("format")} onClick={commands.format.act}>
        Format
      </Button>
      <span class="spacer" />
      <IconButton icon={Copy} label="Save as" onClick={() => saveAs()} />
      <IconButton icon={Pencil} label="Rename" onClick={() => rename()} />
      <IconButton
        icon={Trash}
        label="Delete the file"
        disabled={!own.revision}
        onClick={() => deleteFile()}
      />
    </div>
  );
}

function Problems() {
  const { diagnostics = [], outline } = lastChecked.value ?? {};
  const lineOf = (at: number) => source.peek().slice(0, at).split("\n").length;
  return (
    <section class="problems" aria-label="Problems" aria-live="polite">
      {checkFault.value && (
        <p class="error">
          <CircleX /> <Ticked text={checkFault.value} />
        </p>
      )}
      {diagnostics.map((found) => (
        <button type="button" class={found.severity} onClick={() => focusEditor(found)}>
          {found.severity === "error" ? (
            <CircleX aria-label="Error" />
          ) : (
            <TriangleAlert aria-label="Warning" />
          )}
          <span>
            <Ticked text={found.message} />
            {found.help && (
              <small>
                <Ticked text={found.help} />
              </small>
            )}
          </span>
          <span class="line">line {lineOf(found.from)}</span>
        </button>
      ))}
      {diagnostics.length === 0 && !checkFault.value && (
        <p>
          {outline ? (
            <>
              <Check /> Compiles. Warm-up of {count(outline.warmup, "bar")}.
            </>
          ) : (
            "Checking…"
          )}
        </p>
      )}
    </section>
  );
}

export function Pane() {
  return (
    <section class="pane" aria-label="Strategy">
      <Drafts />
      <Tools />
      <Editor />
      <Problems />
      <Sliders />
    </section>
  );
}
