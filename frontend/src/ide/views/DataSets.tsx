/** Where bars come from: the server's files, an upload, or Binance. */

import { signal } from "@preact/signals";
import { CloudDownload, Square, Trash, Upload } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { api, isKind, refusal } from "../api/client";
import type { DataFile } from "../api/types";
import { size } from "../logic/words";
import { slots } from "../state/jobs";
import { chooseData, data, dataFiles, edition, forgetReading, listData } from "../state/market";
import { ask, complain } from "../state/notices";
import { fetchForm } from "../state/options";
import { server, view } from "../state/session";
import { Button, IconButton } from "../ui/Buttons";
import { bind, SelectField, TextField } from "../ui/Fields";
import { Card, Waiting } from "../ui/Text";
import { Refused, Warnings } from "./Outcome";

const INTERVALS = "1s 1m 3m 5m 15m 30m 1h 2h 4h 6h 8h 12h 1d 3d 1w 1mo".split(" ");
const ORIGINS: Record<DataFile["origin"], string> = {
  given: "Given to the server",
  upload: "Uploaded",
  fetched: "From Binance",
};

const uploading = signal<string | null>(null);

async function store(file: File, name: string): Promise<void> {
  uploading.value = name;
  try {
    const stored = await api.upload(name, file);
    await listData();
    if (stored.name === data.peek().name) edition.value++;
    chooseData(stored.name);
  } finally {
    uploading.value = null;
  }
}

export async function upload(file: File): Promise<void> {
  view.value = "data";
  const most = server.peek()?.max_upload_bytes ?? Infinity;
  if (file.size > most) {
    throw refusal(
      "input",
      `${file.name} has ${size(file.size)}, and an upload may have ${size(most)}. Compress it, or give it to \`host serve --data\`.`,
    );
  }
  // A large file is not sent only to hear that its name is taken.
  const isTaken = (await api.data()).some(({ name }) => name === file.name);
  try {
    if (!isTaken) return await store(file, file.name);
  } catch (error) {
    if (!isKind(error, "conflict")) throw error;
  }
  ask({
    title: `${file.name} exists already`,
    body: <p>It is left as it is. Give the new file another name.</p>,
    field: { label: "Name", value: file.name.replace(/(\.[^.]*)?$/, "-2$1") },
    answers: [{ label: "Upload", act: (name) => store(file, name.trim()) }],
  });
}

function remove(name: string): void {
  const act = async () => {
    await api.deleteData(name);
    if (data.peek().name === name) chooseData();
    forgetReading(name);
    await listData();
  };
  ask({
    title: `Delete ${name}?`,
    body: <p>The server's copy is removed. Results on it stay in the history.</p>,
    answers: [{ label: "Delete", danger: true, act }],
  });
}

function Choice({ file }: { file?: DataFile }) {
  return (
    <li>
      <label>
        <input
          type="radio"
          name="data"
          checked={data.value.name === file?.name}
          onChange={() => chooseData(file?.name)}
        />
        <span>
          <b>{file?.name ?? "Synthetic"}</b>
          <small>
            {file
              ? `${ORIGINS[file.origin]} · ${size(file.bytes)}`
              : "Made-up minutes, for trying things out"}
          </small>
        </span>
      </label>
      {file?.origin === "upload" && (
        <IconButton icon={Trash} label={`Delete ${file.name}`} onClick={() => remove(file.name)} />
      )}
    </li>
  );
}

export function DataSets() {
  const picker = useRef<HTMLInputElement>(null);
  useEffect(() => void listData().catch(complain), []);
  const take = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const file = currentTarget.files?.[0];
    if (file) upload(file).catch(complain);
    // So that the same file can be chosen again.
    currentTarget.value = "";
  };
  const actions = (
    <Button
      icon={Upload}
      disabled={uploading.value !== null}
      onClick={() => picker.current?.click()}
    >
      Upload
    </Button>
  );
  return (
    <Card title="Data sets" actions={actions}>
      <input ref={picker} type="file" hidden aria-label="A file of bars" onChange={take} />
      <ul class="sets">
        <Choice />
        {dataFiles.value.map((file) => (
          <Choice key={file.name} file={file} />
        ))}
      </ul>
      {uploading.value ? (
        <Waiting>Uploading {uploading.value}…</Waiting>
      ) : (
        <p class="hint">
          Or drop a file on the page: CSV, JSON, Parquet or a workbook, packed or not.
        </p>
      )}
    </Card>
  );
}

export function Fetch() {
  const slot = slots.fetch;
  const [work, fault, symbol] = [slot.work.value, slot.fault.value, bind(fetchForm, "symbol")];
  const actions = work ? (
    <Button icon={Square} disabled={work.stopping} onClick={() => slot.cancel()}>
      Stop
    </Button>
  ) : (
    <Button icon={CloudDownload} onClick={() => slot.start()}>
      Fetch
    </Button>
  );
  return (
    <Card title="From Binance" actions={actions}>
      <div class="fields even">
        <TextField
          label="Symbol"
          value={symbol.value}
          onChange={(next) => symbol.onChange(next ?? "")}
        />
        <SelectField
          label="Bars of"
          {...bind(fetchForm, "interval")}
          options={INTERVALS.map((one) => [one, one])}
        />
        <TextField label="First month" {...bind(fetchForm, "from")} usual="the cache's first" />
        <TextField
          label="Up to"
          {...bind(fetchForm, "to")}
          usual="yesterday"
          help="A month or a day, which is left out."
        />
        <SelectField
          label="Market"
          {...bind(fetchForm, "market")}
          options={[
            ["spot", "Spot"],
            ["um", "Dollar futures"],
            ["cm", "Coin futures"],
          ]}
        />
      </div>
      {work && <Waiting>{work.stage || "Fetching"}…</Waiting>}
      {work?.progress ? <progress aria-label="Fetched" value={work.progress} /> : null}
      {fault && <Refused fault={{ ...fault, asks: [] }} />}
      {!work && !fault && <Warnings of={slot.shown.value?.warnings ?? []} />}
      <p class="hint">The archive's terms are CC BY-NC-SA 4.0.</p>
    </Card>
  );
}
