import { useId, useRef } from "preact/hooks";
import { Ticked } from "./Text";

/** A "?" that explains on hover, on focus and on a tap. */
export function Help({ about, text }: { about: string; text: string }) {
  const [id, tip] = [useId(), useRef<HTMLSpanElement>(null)];
  const show = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    if (!tip.current) return;
    tip.current.togglePopover(true);
    const [mark, own] = [
      currentTarget.getBoundingClientRect(),
      tip.current.getBoundingClientRect(),
    ];
    const fitsBelow = mark.bottom + own.height + 16 < innerHeight;
    tip.current.style.left = `${Math.max(8, Math.min(mark.left - 24, innerWidth - own.width - 8))}px`;
    tip.current.style.top = `${fitsBelow ? mark.bottom + 6 : mark.top - own.height - 6}px`;
  };
  const hide = () => tip.current?.togglePopover(false);
  return (
    <>
      <button
        type="button"
        class="help"
        aria-label={`About ${about}`}
        aria-describedby={id}
        onMouseEnter={show}
        onFocus={show}
        onClick={show}
        onMouseLeave={hide}
        onBlur={hide}
        onKeyDown={({ key }) => key === "Escape" && hide()}
      >
        ?
      </button>
      <span id={id} ref={tip} class="explanation" role="tooltip" popover="manual">
        <Ticked text={text} />
      </span>
    </>
  );
}
