// Where the directory flow was last used. A browser may forbid storage, which loses only that.

type Name = 'tab' | 'machine'

export function recall(name: Name): string | undefined {
  try {
    return localStorage.getItem(`dshremote.${name}`) ?? undefined
  } catch {
    return undefined
  }
}

export function keep(name: Name, value: string): void {
  try {
    localStorage.setItem(`dshremote.${name}`, value)
  } catch {
    // The default serves next time.
  }
}
