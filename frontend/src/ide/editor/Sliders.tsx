/** A slider for each param. */

import { RotateCcw, TextCursorInput } from "lucide-preact";
import type { Param } from "../api/types";
import { track, valueIn, withDefaults } from "../logic/params";
import { dragging, params, setValues, values } from "../state/compiler";
import { edit, source } from "../state/drafts";
import { IconButton } from "../ui/Buttons";
import { NumberInput } from "../ui/Fields";

/** An arrow key presses and releases at once, so a run of them counts as one drag. */
const SETTLE_MS = 200;
let settling = 0;

function release(): void {
  clearTimeout(settling);
  settling = window.setTimeout(() => (dragging.value = false), SETTLE_MS);
}

function Slider({ param, value }: { param: Param; value: number }) {
  const { min, max, step } = track(param);
  const share = Math.min(Math.max((value - min) / (max - min || 1), 0), 1);
  const set = (next = param.default) => setValues({ [param.name]: next });
  return (
    <div class={value === param.default ? "slider" : "slider moved"}>
      <label
        for={`param-${param.name}`}
        title={`${param.name}: ${min} to ${max}, ${param.default} in the source`}
      >
        {param.name}
      </label>
      <input
        id={`param-${param.name}`}
        type="range"
        {...{ min, max, step, value }}
        style={{ "--share": `${100 * share}%` }}
        onInput={({ currentTarget }) => {
          clearTimeout(settling);
          dragging.value = true;
          set(currentTarget.valueAsNumber);
        }}
        onChange={release}
        onPointerUp={release}
        onBlur={release}
      />
      <NumberInput label={`Value of ${param.name}`} value={value} onChange={set} />
    </div>
  );
}

export function Sliders() {
  const moved = values.value;
  const isUntouched = Object.keys(moved).length === 0;
  return (
    <section class="sliders" aria-label="Params">
      <header>
        <h2>Params</h2>
        <IconButton
          icon={TextCursorInput}
          label="Write these values into the source"
          disabled={isUntouched}
          onClick={() => edit({ source: withDefaults(source.peek(), moved) })}
        />
        <IconButton
          icon={RotateCcw}
          label="Reset the sliders"
          disabled={isUntouched}
          onClick={() => edit({ values: {} })}
        />
      </header>
      {params.value.length === 0 && (
        <p class="hint">
          A line such as <code>param n = 20 in [5, 100]</code> makes a slider.
        </p>
      )}
      <div class="tracks">
        {params.value.map((param) => (
          <Slider key={param.name} param={param} value={valueIn(moved, param)} />
        ))}
      </div>
    </section>
  );
}
