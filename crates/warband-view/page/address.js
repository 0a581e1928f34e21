// The page's address, which holds all that the user has chosen to see. Back undoes a jump or a selection.

/** @typedef {Record<string, string | number | null>} Choices those that are null are left out */

export class Address {
  #shown = location.hash;
  #isNewPlace = false;

  /**
   * @param {() => Choices | null} read gives what is chosen now, or null if the page has yet to start
   * @param {(choices: URLSearchParams) => void} apply
   */
  constructor(read, apply) {
    this.read = read;
    // This also comes when an address is pasted that differs only after the `#`.
    addEventListener("popstate", () => {
      [this.#shown, this.#isNewPlace] = [location.hash, false];
      apply(this.choices);
    });
  }

  get choices() {
    return new URLSearchParams(location.hash.slice(1));
  }

  /** Says that the user is about to go elsewhere, so that Back comes here. */
  leave() {
    this.write();
    this.#isNewPlace = true;
  }

  write() {
    const choices = this.read();
    // An address that has just been pasted is applied before anything is written over it.
    if (!choices || location.hash !== this.#shown) return;
    /** @param {string | number} value */
    const encoded = (value) => encodeURIComponent(value).replaceAll("%2C", ",").replaceAll("%3A", ":");
    const hash = `#${Object.entries(choices).flatMap(([key, value]) => (value === null ? [] : [`${key}=${encoded(value)}`])).join("&")}`;
    if (hash === location.hash) return;
    history[this.#isNewPlace ? "pushState" : "replaceState"](null, "", hash);
    [this.#shown, this.#isNewPlace] = [location.hash, false];
  }
}
