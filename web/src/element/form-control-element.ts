/** The properties and methods that every native form control has, for a form-associated Lit element. */
import { LitElement } from "lit";

export abstract class FormControlElement extends LitElement {
  static readonly formAssociated = true;

  /** @internal */
  protected readonly internals = this.attachInternals();

  /**
   * The name under which `value` is submitted.
   * @attr
   */
  get name(): string {
    return this.getAttribute("name") ?? "";
  }
  set name(name: string) {
    this.setAttribute("name", name);
  }

  /**
   * Whether an empty `value` is invalid.
   * @attr
   */
  get required(): boolean {
    return this.hasAttribute("required");
  }
  set required(isRequired: boolean) {
    this.toggleAttribute("required", Boolean(isRequired));
  }

  /**
   * A disabled element takes no input and is not submitted.
   * @attr
   */
  get disabled(): boolean {
    return this.hasAttribute("disabled");
  }
  set disabled(isDisabled: boolean) {
    this.toggleAttribute("disabled", Boolean(isDisabled));
  }

  /** The element's tag name, as a `<textarea>` reports its own. */
  get type(): string {
    return this.localName;
  }

  get form(): HTMLFormElement | null {
    return this.internals.form;
  }

  get labels(): NodeList {
    return this.internals.labels;
  }

  get validity(): ValidityState {
    return this.internals.validity;
  }

  get validationMessage(): string {
    return this.internals.validationMessage;
  }

  get willValidate(): boolean {
    return this.internals.willValidate;
  }

  checkValidity(): boolean {
    return this.internals.checkValidity();
  }

  reportValidity(): boolean {
    return this.internals.reportValidity();
  }

  /** A message makes the element invalid, and the empty string removes it. */
  abstract setCustomValidity(message: string): void;
}
