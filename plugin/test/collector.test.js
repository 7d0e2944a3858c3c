import assert from 'node:assert/strict'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { test } from 'node:test'
import { Collector } from '../lib/collector.js'

test('the tail stays in memory, and the whole in a spill file until that overflows too', (t) => {
  const spills = []
  const collector = new Collector({ maxBytes: 4, spill: { maxBytes: 10 } }, 'stdout', (path) => spills.push(path))
  collector.push(Buffer.from('abc'))
  assert.deepEqual(collector.readFrom(1), { text: 'bc', nextOffset: 3, lossy: false })

  collector.push(Buffer.from('def'))
  collector.push(Buffer.from('g'))
  const [spillPath] = spills
  t.after(() => rmSync(dirname(spillPath), { recursive: true }))
  assert.deepEqual(collector.readFrom(0), { text: 'defg', nextOffset: 7, lossy: true, spillPath })
  assert.deepEqual(collector.readFrom(5), { text: 'fg', nextOffset: 7, lossy: false, spillPath })
  assert.equal(readFileSync(spillPath, 'utf8'), 'abcdefg')

  collector.push(Buffer.from('hijk'))
  assert.deepEqual(collector.readFrom(0), { text: 'hijk', nextOffset: 11, lossy: true })
  assert.equal(existsSync(spillPath), false)
})
