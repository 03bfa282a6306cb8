import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Kind } from "../api/types";
import type { Slot } from "../state/slot";
import { Button } from "../ui/Buttons";

/** Saves a job's CSV. It is fetched, not linked, so that a refusal is told and not saved as a file. */
export function Export<K extends Kind>({ slot, of }: { slot: Slot<K>; of: "trades" | "rows" }) {
  const [busy, setBusy] = useState(false);
  const download = async () => {
    const request = slot.shown.peek()?.request;
    const name = (request && "name" in request && request.name) || slot.kind;
    setBusy(true);
    const href = URL.createObjectURL(
      await slot.details(api.exported).finally(() => setBusy(false)),
    );
    Object.assign(document.createElement("a"), { href, download: `${name}-${of}.csv` }).click();
    // The browser reads it some time after the click.
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return (
    <Button icon={Download} disabled={busy} onClick={download}>
      Export all {of}
    </Button>
  );
}
