/** The script of a report: it reads the page's data and draws it. */

import { Link } from "../charts/link";
import { el } from "../dom";
import { drawBlock, facts } from "./blocks";
import type { Page } from "./page";
import "./report.css";

const page: Page = JSON.parse(document.getElementById("report")?.textContent ?? "");
document.title = `${page.title}: ${page.kind}`;

const heading = [el("p", "kind", page.kind), el("h1", "", page.title), el("p", "", page.subtitle)];
const main = document.body.appendChild(el("main", "", el("header", "", ...heading)));
if (page.verdict) {
  const { conclusion, headline, points } = page.verdict;
  main.append(el("section", `verdict ${conclusion}`, el("h2", "", headline), facts(points)));
}

const link = new Link();
link.clock = page.clock;
for (const { title, note, block } of page.sections) {
  const section = main.appendChild(el("section", "", el("h2", "", title)));
  if (note) section.append(el("p", "note", note));
  drawBlock(section.appendChild(el("div", "block")), block, link);
}
main.append(el("footer", "", `Warpsweep ${page.version}. Clock: ${page.clock.name}.`));
