// The kinds of option that the configuration is made of. DSH's own schemas let an unknown key
// pass, and a misspelt option would then do nothing in silence.

interface Issue {
  message: string
  path: string[]
}

export interface Option<Value> {
  fallback: Value
  /** Adds to `issues` what is wrong with `given`. */
  read(given: unknown, path: string[], issues: Issue[]): Value
  flag?: string
  members?: Record<string, Option<unknown>>
}

export type ValueOf<Of> = Of extends Option<infer Value> ? Value : never

/** An option that takes what `accepts` does. `expected` completes "expected …". */
export function option<Value>(fallback: Value, expected: string, accepts: (given: unknown) => boolean): Option<Value> {
  return {
    fallback,
    read(given, path, issues) {
      // In YAML, a key with nothing after it is null.
      if (given === undefined || given === null) return fallback
      if (accepts(given)) return given as Value
      issues.push({ message: `expected ${expected}, but got ${typeof given === 'number' ? given : JSON.stringify(given)}`, path })
      return fallback
    },
  }
}

export function toggle(fallback: boolean): Option<boolean> {
  return option(fallback, 'true or false', (given) => typeof given === 'boolean')
}

export function text(fallback: string): Option<string> {
  return option(fallback, 'text', (given) => typeof given === 'string')
}

export function number(fallback: number): Option<number> {
  return option(fallback, 'a number', Number.isFinite)
}

export function count(fallback: number, most: number): Option<number> {
  return option(fallback, `a whole number from 1 to ${most}`, (given) => Number.isInteger(given) && (given as number) >= 1 && (given as number) <= most)
}

export function oneOf<const Word extends string>(fallback: Word, ...others: Word[]): Option<Word> {
  const words: unknown[] = [fallback, ...others]
  return option(fallback, `one of ${words.join(', ')}`, (given) => words.includes(given))
}

const UNIT_SECONDS = { s: 1, m: 60, h: 3600 }

/** Written as Go's flags take it, in one unit. */
type Duration = `${number}${keyof typeof UNIT_SECONDS}`

function seconds(given: unknown): number {
  const match = typeof given === 'string' ? /^(\d+(?:\.\d+)?)([smh])$/.exec(given) : null
  return match ? Number(match[1]) * UNIT_SECONDS[match[2] as keyof typeof UNIT_SECONDS] : Number.NaN
}

export function duration(fallback: Duration, least: Duration, most: Duration): Option<Duration> {
  const expected = `a time from ${least} to ${most}, such as ${fallback}`
  return option(fallback, expected, (given) => seconds(given) >= seconds(least) && seconds(given) <= seconds(most))
}

const mapping = option<Record<string, unknown>>({}, 'keys with values', (given) => typeof given === 'object' && !Array.isArray(given))

/** A value for each machine, by its name. */
export function perMachine<Value>(each: Option<Value>): Option<Record<string, Value>> {
  return {
    fallback: {},
    read: (given, path, issues) =>
      Object.fromEntries(Object.entries(mapping.read(given, path, issues)).map(([name, value]) => [name, each.read(value, [...path, name], issues)])),
  }
}

export function group<Members extends Record<string, Option<unknown>>>(members: Members): Option<{ [Key in keyof Members]: ValueOf<Members[Key]> }> {
  type Values = { [Key in keyof Members]: ValueOf<Members[Key]> }
  const read = (given: unknown, path: string[], issues: Issue[]): Values => {
    const values = mapping.read(given, path, issues)
    for (const key of Object.keys(values).filter((name) => !Object.hasOwn(members, name))) {
      issues.push({ message: `unknown option; the options here are ${Object.keys(members).join(', ')}`, path: [...path, key] })
    }
    return Object.fromEntries(Object.entries(members).map(([key, member]) => [key, member.read(values[key], [...path, key], issues)])) as Values
  }
  return { fallback: read({}, [], []), read, members }
}

export function flagsOf({ flag, members = {} }: Option<unknown>, value: unknown): string[] {
  if (flag !== undefined) return [`${flag}=${String(value)}`]
  return Object.entries(members).flatMap(([key, member]) => flagsOf(member, (value as Record<string, unknown>)[key]))
}

/** The interface of standardschema.dev, which is what DSH calls. */
export function standardSchema<Value>(root: Option<Value>): { '~standard': object } {
  const validate = (given: unknown): { value: Value } | { issues: Issue[] } => {
    const issues: Issue[] = []
    const value = root.read(given, ['config'], issues)
    return issues.length > 0 ? { issues } : { value }
  }
  return { '~standard': { version: 1, vendor: 'dshremote', validate } }
}
