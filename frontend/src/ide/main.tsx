import { render } from "preact";
import "../charts/charts.css";

render(<h1>Warpsweep</h1>, document.body);
