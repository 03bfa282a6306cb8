/** The page: the editor beside the views, with a divider to drag. */

import { Pane } from "../editor/Pane";
import { editorWidth } from "../state/session";
import { Notices } from "../ui/Dialog";
import { StatusBar, TopBar } from "./Bars";
import { Sheets } from "./Sheets";
import { Views } from "./Views";

const [NARROWEST, WIDEST] = [320, 900];

function Divider() {
  const resize = (width: number) => {
    editorWidth.value = Math.round(Math.max(NARROWEST, Math.min(width, WIDEST, innerWidth * 0.6)));
  };
  return (
    <hr
      class="divider"
      tabIndex={0}
      aria-label="Width of the editor"
      aria-orientation="vertical"
      aria-valuemin={NARROWEST}
      aria-valuemax={WIDEST}
      aria-valuenow={editorWidth.value}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) =>
        currentTarget.hasPointerCapture(pointerId) && resize(clientX)
      }
      onKeyDown={({ key }) =>
        resize(editorWidth.peek() + ({ ArrowLeft: -24, ArrowRight: 24 }[key] ?? 0))
      }
    />
  );
}

export function App() {
  return (
    <div class="app" style={{ "--editor": `${editorWidth.value}px` }}>
      <TopBar />
      <Pane />
      <Divider />
      <Views />
      <StatusBar />
      <Sheets />
      <Notices />
    </div>
  );
}
