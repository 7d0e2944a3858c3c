import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { Config, configure } from '../lib/config.js'
import { duration, group, oneOf, standardSchema } from '../lib/options.js'

const { validate } = Config['~standard']
const complaints = (given, check = validate) => check(given).issues?.map(({ path, message }) => `${path.join('.')}: ${message}`)

test('what is left out or left empty takes its default', () => {
  assert.deepEqual(validate({ prompt: null }), validate(undefined))
  assert.deepEqual(validate({ prompt: { notes: 'x' } }).value.prompt, { enabled: true, order: 10, notes: 'x', machineNotes: {} })
})

test('every wrong value and unknown key is named', () => {
  assert.deepEqual(complaints({ terminals: 'no', prompt: { order: Infinity, machineNotes: { box: 5 }, constructor: 1 } }), [
    'config.prompt.constructor: unknown option; the options here are enabled, order, notes, machineNotes',
    'config.prompt.order: expected a number, but got Infinity',
    'config.prompt.machineNotes.box: expected text, but got 5',
    'config.terminals: expected true or false, but got "no"',
  ])
  for (const editMiB of [0, 1.5, 513, '8']) assert.match(complaints({ limits: { editMiB } })[0], /^config.limits.editMiB: expected a whole number from 1 to 512/)
  assert.deepEqual(complaints([]), ['config: expected keys with values, but got []'])
})

test('a time needs a unit and must lie in its range, and a word must be on its list', () => {
  const check = standardSchema(group({ wait: duration('30s', '1s', '1h'), when: oneOf('auto', 'never') }))['~standard'].validate
  for (const wait of ['1s', '1.5m', '60m']) assert.equal(complaints({ wait, when: 'never' }, check), undefined)
  for (const wait of [30, '30', '0s', '61m', '-5s', '1m30s']) assert.match(complaints({ wait }, check)[0], /from 1s to 1h, such as 30s/)
  assert.match(complaints({ when: true }, check)[0], /one of auto, never/)
})

test("the service's options become its flags", () => {
  assert.ok(configure(validate({ verbose: true }).value).includes('--verbose=true'))
})

test('every option is documented', () => {
  const manual = readFileSync(new URL('../../docs/configuration.md', import.meta.url), 'utf8')
  const names = (values) =>
    Object.entries(values).flatMap(([key, value]) => (typeof value === 'object' && Object.keys(value).length > 0 ? names(value).map((name) => `${key}.${name}`) : key))
  for (const name of names(validate({}).value)) assert.ok(manual.includes(`| \`${name}\` |`), name)
})
