/** A participant that saves `value` and keeps what it is restored with in the same property. */
export function holder(key, value, options = {}) {
  return {
    key,
    value,
    capture() {
      return this.value;
    },
    restore(data) {
      this.value = data;
    },
    ...options,
  };
}
