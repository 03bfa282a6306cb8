/** Starts the IDE: it asks the server what it is, and then draws the page. */

import "../charts/chart";
import "./styles/index.css";
import { effect } from "@preact/signals";
import { Unplug } from "lucide-preact";
import { render } from "preact";
import { api, faultOf } from "./api/client";
import { listenForKeys } from "./commands";
import { App } from "./shell/App";
import { keepChecked } from "./state/compiler";
import { draftName } from "./state/drafts";
import { jobs, keepFollowing } from "./state/jobs";
import { listData, openGiven } from "./state/market";
import { complain } from "./state/notices";
import { language, server } from "./state/session";
import { Button } from "./ui/Buttons";
import { Empty, Ticked, Waiting } from "./ui/Text";
import { upload } from "./views/DataSets";

const root = document.body.appendChild(document.createElement("div"));

/** A file dropped on the editor is its text. Anywhere else it is bars. */
function takeDrops(): void {
  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file || event.defaultPrevented) return;
    event.preventDefault();
    upload(file).catch(complain);
  });
}

async function start(): Promise<void> {
  render(<Waiting>Connecting…</Waiting>, root);
  try {
    server.value = await api.server();
    [language.value, jobs.value] = await Promise.all([api.language(), api.jobs(), listData()]);
  } catch (error) {
    return render(
      <Empty icon={Unplug} title="Warpsweep cannot start">
        <p role="alert">
          <Ticked text={faultOf(error).message} />
        </p>
        <Button onClick={start}>Try again</Button>
      </Empty>,
      root,
    );
  }
  openGiven();
  keepChecked();
  keepFollowing();
  listenForKeys();
  takeDrops();
  effect(() => {
    document.title = `${draftName.value} · Warpsweep`;
  });
  render(<App />, root);
}

void start();
