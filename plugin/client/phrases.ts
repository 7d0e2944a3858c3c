// The service speaks English, to the command line and the model as well. The page translates what it recognizes.

const BLANK = /\{\w+\}|\[\w+\]|<\w+>/g

/**
 * Each key of `phrases` is a whole text, and the first that fits counts. In it `{name}` stands for a
 * name, a path or a server's words, which stay as they are, `[name]` for one such word, and `<name>` for a phrase in its turn.
 */
export function translator(phrases: Record<string, string>): (text: string) => string {
  const rules = Object.entries(phrases).map(([source, target]) => {
    const blanks: string[] = source.match(BLANK) ?? []
    const captures = blanks.map((blank) => (blank.startsWith('[') ? '(\\S+)' : '(.+?)'))
    const parts = fixedParts(source).map((part, at) => escaped(part) + (captures[at] ?? ''))
    return { pattern: new RegExp(`^${parts.join('')}$`), blanks, target }
  })
  return function translate(text): string {
    for (const { pattern, blanks, target } of rules) {
      const [whole, ...values] = pattern.exec(text) ?? []
      if (whole === undefined) continue
      return target.replace(BLANK, (blank) => {
        const value = values[blanks.indexOf(blank)] ?? ''
        return blank.startsWith('<') ? translate(value) : value
      })
    }
    return text
  }
}

export function fixedParts(phrase: string): string[] {
  return phrase.split(BLANK)
}

function escaped(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')
}
