import { unifiedMergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import { syntax } from "./syntax";

/** What changed from one source to another, line by line. */
export function Difference({ before, after }: { before: string; after: string }) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const view = new EditorView({
      parent: host.current ?? undefined,
      doc: after,
      extensions: [
        [syntax(), EditorView.lineWrapping, EditorState.readOnly.of(true)],
        EditorView.contentAttributes.of({ "aria-label": "The difference" }),
        unifiedMergeView({
          original: before,
          mergeControls: false,
          gutter: false,
          collapseUnchanged: { margin: 3, minSize: 4 },
        }),
      ],
    });
    return () => view.destroy();
  }, [before, after]);
  return <div class="difference" ref={host} />;
}
