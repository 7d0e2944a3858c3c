import assert from 'node:assert/strict'
import { basename, dirname, join } from 'node:path'
import { test } from 'node:test'
import { anchorsOfPicture, followPictures } from '../lib/pictures.js'
import { home } from '../lib/runtime.js'

let listener
followPictures({ on: (_event, heard) => (listener = heard) })
const reply = (cwd, text) => listener({ header: { id: cwd, cwd } }, { type: 'assistant/message', data: { message: { content: [{ type: 'text', text }] } } })
const anchor = (machine) => join(home, 'dshremote', 'anchors', machine, 'srv')
const machines = (path) => anchorsOfPicture(path).map((dir) => dir && basename(dirname(dir)))

test('a picture belongs to the machines whose replies named it', () => {
  reply(anchor('one'), '![a](/a.png) ![b](</b 100%.png>) ![c](/c.png) [d](/d.png)')
  reply(anchor('two'), '![a](/a.png)')
  reply('/local', '![c](/c.png) ![e](/e.png)')
  assert.deepEqual(['/a.png', '/b 100%.png', '/c.png', '/d.png', '/e.png'].map(machines), [['one', 'two'], ['one'], ['one', undefined], [], [undefined]])
})
