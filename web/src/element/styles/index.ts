/** The element's stylesheets. Lit adopts them as constructed sheets, which need no `style-src`. */
import { unsafeCSS } from "lit";
import controls from "../../shared/controls.css";
import cards from "./cards.css";
import dialogs from "./dialogs.css";
import formula from "./formula.css";
import layout from "./layout.css";
import math from "./math.css";
import pad from "./pad.css";
import toolbar from "./toolbar.css";

export const styles = [controls, layout, toolbar, pad, cards, formula, math, dialogs].map(unsafeCSS);
