import { html, render } from "lit";
import { getElementById } from "./view.ts";
import { readStoredValue, writeStoredValue } from "./web-storage.ts";

/**
 * Renders a persisted setting as radio buttons in the element `#setting-<name>`.
 *
 * @param labels The label of each value. The first value is the default.
 * @param onChange Receives the initial value at once, and then every new one.
 */
export function createSetting(name: string, labels: Record<string, string>, onChange: (value: string) => void) {
  const key = `inkmath.${name}`;
  const values = Object.keys(labels);
  const storedValue = readStoredValue("localStorage", key);
  const initialValue = values.find((value) => value === storedValue) ?? values[0] ?? "";

  function renderOption(value: string) {
    const handleChange = () => {
      writeStoredValue("localStorage", key, value);
      onChange(value);
    };
    const isChecked = value === initialValue;
    return html`<label>
      <input type="radio" name=${name} value=${value} autocomplete="off" ?checked=${isChecked} @change=${handleChange} />
      ${labels[value]}
    </label>`;
  }

  const container = getElementById(`setting-${name}`);
  render(values.map(renderOption), container);
  onChange(initialValue);
  return container;
}
