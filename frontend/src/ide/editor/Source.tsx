import { highlighted } from "./syntax";

/** A strategy to read. */
export function Source({ text }: { text: string }) {
  return (
    <pre class="source">
      {highlighted(text).map(([piece, classes]) =>
        classes ? <span class={classes}>{piece}</span> : piece,
      )}
    </pre>
  );
}
