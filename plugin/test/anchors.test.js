import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { Anchors } from '../lib/anchors.js'

const table = JSON.parse(readFileSync(new URL('../../anchor/testdata/routes.json', import.meta.url), 'utf8'))
const top = realpathSync(mkdtempSync(join(tmpdir(), 'anchors-')))
const stateDir = join(top, 'home/dshremote')
after(() => rmSync(top, { recursive: true }))

function writeRecord(dir, content) {
  mkdirSync(join(stateDir, 'adopted'), { recursive: true })
  writeFileSync(join(stateDir, 'adopted', `${createHash('sha256').update(join(top, dir)).digest('hex')}.json`), content)
}

for (const { dir } of table.workspaces) mkdirSync(join(top, dir), { recursive: true })
for (const { dir, machine, path } of table.adopted) writeRecord(dir, JSON.stringify({ version: 1, machine, path }))
for (const dir of table.strayMarkers) {
  mkdirSync(join(top, dir))
  writeFileSync(join(top, dir, '.dshremote.json'), '{"version":1,"machine":"box-1","path":"/srv/app"}')
}

test('routes follow the table that the Go side follows', () => {
  const anchors = new Anchors(stateDir)
  for (const { local, machine, path } of table.cases) {
    const place = anchors.locate(`${top}/${local}`)
    assert.deepEqual([place?.machine, place?.path], [machine, path], local)
  }
})

test('a DSH home behind a link routes under both names', () => {
  symlinkSync(join(top, 'home'), join(top, 'linked'))
  const anchors = new Anchors(join(top, 'linked/dshremote'))
  for (const home of ['home', 'linked']) {
    assert.equal(anchors.locate(join(top, home, 'dshremote/anchors/box-1/srv'))?.path, '/srv')
  }
})

test('a folder with a damaged record is still not local', () => {
  writeRecord('damaged', '{')
  assert.notEqual(new Anchors(stateDir).locate(join(top, 'damaged/file')), undefined)
})
