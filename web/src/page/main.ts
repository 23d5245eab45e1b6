/** The page's entry point: its settings, and routing between the views of one `<ink-math>`. */
import "../inkmath.ts";
import { assets } from "inkmath:site";
import type { InkMath } from "../inkmath.ts";
import { listenForFiles } from "../shared/files.ts";
import { FORMAT_NAMES } from "../shared/formats.ts";
import { createBatchView } from "./batch-view.ts";
import { createCatalogueView } from "./catalogue-view.ts";
import { DocumentView } from "./documents/document-view.ts";
import { SearchView } from "./documents/search-view.ts";
import { createGalleryView } from "./gallery-view.ts";
import { createHistoryView } from "./history-view.ts";
import { runReportingErrors } from "./notices.ts";
import { enableOfflineUse } from "./offline.ts";
import { createSetting } from "./settings.ts";
import { getElementById, type View } from "./view.ts";

const DEFAULT_VIEW_NAME = "draw";
const VIEWS_WITH_FORMAT = ["draw", "search", "history", "catalogue"];

/** In a window this large, the element fills it. In a smaller one, the page scrolls to the results. */
const largeWindowQuery = matchMedia("(min-width: 44em) and (min-height: 38em)");

const element = document.querySelector("ink-math") as InkMath;
/** It takes the element's place in the Draw view. */
const documentView = new DocumentView(getElementById("document"), element, showDrawView);
/** By URL fragment. */
const views: Record<string, View> = {
  draw: {
    show: showDrawView,
    openFiles: ([file]) => file && openFileInDrawView(file),
  },
  search: new SearchView(getElementById("view-search"), element),
  history: createHistoryView(getElementById("view-history"), element, showFormula),
  catalogue: createCatalogueView(getElementById("view-catalogue"), element),
  gallery: createGalleryView(getElementById("view-gallery"), element),
  bulk: createBatchView(getElementById("view-bulk"), element),
};

/** Only those whose models the site has. */
const modeNames: Record<string, string> = {
  ...(assets.formula && { auto: "Auto" }),
  symbol: "Symbol",
  ...((assets.formula || assets["picture-formula"]) && { formula: "Formula" }),
  ...(assets.page && { page: "Page" }),
};
let isPageMode = false;
const modeSwitch = createSetting("mode", modeNames, setMode);
const formatSwitch = createSetting("format", FORMAT_NAMES, (format) => element.setAttribute("format", format));

/** Choosing Page reads the element's image as one. Choosing Symbol or Formula returns to the element. */
function setMode(mode: string): void {
  isPageMode = mode === "page";
  const image = element.getSnapshot()?.image;
  if (!isPageMode) element.setAttribute("mode", mode);
  if (isPageMode && image && !documentView.isOpen) documentView.openDocument(image);
  if (!isPageMode && mode !== "auto") documentView.closeDocument();
  showDrawView();
}

function showDrawView(): void {
  element.hidden = isPageMode || documentView.isOpen;
  getElementById("document").hidden = !element.hidden;
  documentView.render();
}

function openDocument(input: Blob | ImageBitmap): void {
  documentView.openDocument(input);
  showDrawView();
  getElementById("document").scrollIntoView(); // only a small window scrolls
}

function openFileInDrawView(file: File): unknown {
  if (isPageMode) return openDocument(file);
  documentView.closeDocument();
  showDrawView();
  return element.open(file);
}

function getViewName(): string {
  const fragment = location.hash.slice(1);
  return Object.hasOwn(views, fragment) ? fragment : DEFAULT_VIEW_NAME;
}

function showCurrentView(): void {
  const viewName = getViewName();
  for (const name of Object.keys(views)) getElementById(`view-${name}`).hidden = name !== viewName;
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    link.ariaCurrent = link.hash === `#${viewName}` ? "page" : null;
  }
  modeSwitch.hidden = viewName !== "draw";
  formatSwitch.hidden = !VIEWS_WITH_FORMAT.includes(viewName);
  void runReportingErrors(() => views[viewName]?.show?.());
}

/** Shows the Draw view at once, in a mode that reads formulas. */
function showFormula(): void {
  const formulaRadio = modeSwitch.querySelector<HTMLElement>("[value=auto], [value=formula]");
  if (isPageMode || element.mode === "symbol") formulaRadio?.click();
  documentView.closeDocument();
  location.hash = DEFAULT_VIEW_NAME;
  showCurrentView();
}

function updateLayout(): void {
  element.toggleAttribute("fill", largeWindowQuery.matches);
}

function openFiles(files: File[]): Promise<void> {
  if (!views[getViewName()]?.openFiles) location.hash = DEFAULT_VIEW_NAME;
  return runReportingErrors(() => views[getViewName()]?.openFiles?.(files));
}

element.openDocument = openDocument;
updateLayout();
largeWindowQuery.addEventListener("change", updateLayout);
showCurrentView();
addEventListener("hashchange", showCurrentView);
formatSwitch.addEventListener("change", showCurrentView);
listenForFiles(document, openFiles);
enableOfflineUse(element);
