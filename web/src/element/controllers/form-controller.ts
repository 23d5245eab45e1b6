/** Form association for an element whose value is computed asynchronously. A stale value is never submitted. */
import type { ReactiveController, ReactiveControllerHost } from "lit";

export interface FormState {
  value: string;
  /** Whether `value` is out of date with the input, and its replacement is being computed. */
  isPending: boolean;
  /** Why the current input has no value, if recognition failed. */
  errorMessage?: string;
  /** What the browser passes to `formStateRestoreCallback`, as when the user navigates back. */
  restorationState: string | null;
}

type Submitter = HTMLButtonElement | HTMLInputElement;

export class FormController implements ReactiveController {
  /** Set by `setCustomValidity`. */
  customMessage = "";
  private settlement?: PromiseWithResolvers<void>;
  private deferredSubmit?: { form: HTMLFormElement; submitter: Submitter | null };
  private listenerTarget?: EventTarget;

  /** `validationAnchor` receives the focus and the browser's message when validation fails. */
  constructor(
    private readonly host: ReactiveControllerHost & HTMLElement,
    private readonly internals: ElementInternals,
    private readonly validationAnchor: HTMLElement,
    private readonly onError: (error: Error) => void,
  ) {
    host.addController(this);
  }

  get isPending(): boolean {
    return this.settlement !== undefined;
  }

  /** Resolves when no value is pending. */
  async waitUntilSettled(): Promise<void> {
    while (this.settlement) await this.settlement.promise;
  }

  /** Listens in the capture phase at the top of the host's tree, ahead of the page's `submit` listeners. */
  hostConnected(): void {
    const root = this.host.getRootNode(); // `submit` does not leave a shadow root
    this.listenerTarget = root instanceof Document ? (root.defaultView ?? root) : root;
    this.listenerTarget.addEventListener("submit", this.handleSubmit, { capture: true });
  }

  hostDisconnected(): void {
    this.listenerTarget?.removeEventListener("submit", this.handleSubmit, { capture: true });
    queueMicrotask(() => this.host.isConnected || this.cancelDeferredSubmit()); // unless it was only moved
  }

  cancelDeferredSubmit(): void {
    this.deferredSubmit = undefined;
  }

  update({ value, isPending, errorMessage, restorationState }: FormState): void {
    // `form.submit()` and `new FormData(form)` cannot be deferred, so null omits the field from their entries.
    this.internals.setFormValue(isPending || errorMessage ? null : value, restorationState);
    // Validation precedes `submit`. A pending value passes it, and is validated when the submission is repeated.
    const valueMissing = !isPending && !value && this.host.hasAttribute("required");
    const flags = { valueMissing, badInput: !isPending && !!errorMessage, customError: !!this.customMessage };
    const message = this.customMessage || errorMessage || "Write something here.";
    this.internals.setValidity(flags, message, this.validationAnchor);
    if (isPending) {
      this.settlement ??= Promise.withResolvers();
    } else {
      this.settlement?.resolve();
      this.settlement = undefined;
    }
  }

  /** Repeated attempts during one wait give one submission, with the last submitter. */
  private readonly handleSubmit = async (event: Event): Promise<void> => {
    const { form } = this.internals;
    if (!form || event.target !== form || !this.isPending || this.host.matches(":disabled")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const request = { form, submitter: (event as SubmitEvent).submitter as Submitter | null };
    this.deferredSubmit = request;
    await this.waitUntilSettled();
    if (this.deferredSubmit !== request || this.internals.form !== form) return;
    this.deferredSubmit = undefined;
    if (request.submitter && request.submitter.form !== form) {
      // Without its submitter, the submission could have another action or other entries.
      this.onError(new Error("the form was not submitted, because its submit button was removed: submit it again"));
    } else {
      form.requestSubmit(request.submitter);
    }
  };
}
