/** A bounded undo and redo stack of immutable states. */

const MAX_UNDO_STEPS = 500;

export class UndoHistory<State> {
  private states: State[];
  private index = 0;

  constructor(initialState: State) {
    this.states = [initialState];
  }

  get current(): State {
    return this.states[this.index] as State;
  }

  get canUndo(): boolean {
    return this.index > 0;
  }

  get canRedo(): boolean {
    return this.index < this.states.length - 1;
  }

  /** Makes `state` current as a new undo step, and discards the redo steps. */
  push(state: State): void {
    this.states = [...this.states.slice(0, this.index + 1).slice(-MAX_UNDO_STEPS), state];
    this.index = this.states.length - 1;
  }

  /** Replaces every state, undone ones included, by `transform(state)`. The number of steps stays the same. */
  rewrite(transform: (state: State) => State): void {
    this.states = this.states.map(transform);
  }

  undo(): void {
    if (this.canUndo) this.index--;
  }

  redo(): void {
    if (this.canRedo) this.index++;
  }

  /** Returns the latest state that satisfies `predicate`, ignoring undone states. */
  findLatest(predicate: (state: State) => boolean): State | undefined {
    return this.states.slice(0, this.index + 1).findLast(predicate);
  }
}
