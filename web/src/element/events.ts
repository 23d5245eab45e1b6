/** The events of `<ink-math>`. All bubble and are composed. */
import type { Result } from "../types.ts";

interface EventDetails {
  ready: null;
  result: Result;
  input: null;
  change: null;
  choose: { text: string };
  taught: { label: string };
  fault: { message: string };
}

type CustomEvents = { [Name in keyof EventDetails]: CustomEvent<EventDetails[Name]> };
export type InkMathEventMap = Omit<HTMLElementEventMap, keyof CustomEvents> & CustomEvents;

/** The overload of `addEventListener` and `removeEventListener` that knows each event's `detail`. */
export type TypedListenerMethod<Target> = <Name extends keyof InkMathEventMap>(
  type: Name,
  listener: (this: Target, event: InkMathEventMap[Name]) => unknown,
  options?: boolean | AddEventListenerOptions,
) => void;

/** Returns false if a listener cancelled the event, which only `choose` allows. */
export function emitEvent<Name extends keyof EventDetails>(
  target: EventTarget,
  name: Name,
  detail: EventDetails[Name],
): boolean {
  const cancelable = name === "choose";
  return target.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true, cancelable }));
}
