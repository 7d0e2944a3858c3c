// The plugin's path logic under Windows' rules: its modules get node:path/win32, and a disk that holds only FOLDERS.

import assert from 'node:assert/strict'
import { registerHooks } from 'node:module'
import { test } from 'node:test'

const HOME = 'C:\\Users\\Me Too\\.dsh'
const TOP = `${HOME}\\dshremote\\anchors\\box-1`
const FOLDERS = [`${TOP}\\srv\\a%3Ab%5Cc`, `${TOP}\\srv\\%61pp`]

const disk = `
  export * from 'node:fs'
  export const existsSync = (path) => ${JSON.stringify(FOLDERS)}.some((folder) => folder.toLowerCase() === path.toLowerCase())
  export const realpathSync = { native: (path) => path }`
const REPLACED = { 'node:path': 'node:path/win32', 'node:fs': `data:text/javascript,${encodeURIComponent(disk)}` }
const installedDsh = new URL('../../.tools/dsh/', import.meta.url).href

registerHooks({
  resolve(specifier, context, next) {
    if (!context.parentURL?.includes('/plugin/lib/')) return next(specifier, context)
    return specifier.startsWith('@deepseek-ai/') ? next(specifier, { ...context, parentURL: installedDsh }) : next(REPLACED[specifier] ?? specifier, context)
  },
})
process.env.DSH_HOME = HOME
const { anchors } = await import('../lib/runtime.js')
const { fileOf, targetOf, unspell, withSlashes } = await import('../lib/target.js')
const place = anchors.locate(`${TOP}\\srv\\App`)

test('a path under an anchor becomes a POSIX one', () => {
  for (const [local, remote] of [
    [TOP, '/'],
    [`${TOP}\\srv\\App\\src\\x.ts`, '/srv/App/src/x.ts'],
    [`${TOP}\\srv\\App/src/../y`, '/srv/App/y'],
    [`${TOP.replace('C:\\Users', 'c:/USERS')}\\c\\x`, '/c/x'],
    [`${TOP}\\srv\\a%3Ab%5Cc\\d%3Ae`, '/srv/a:b\\c/d%3Ae'],
    [`${TOP}\\srv\\%61pp\\f`, '/srv/app/f'],
  ]) {
    const found = anchors.locate(local)
    assert.deepEqual([found?.machine, found?.path], ['box-1', remote], local)
  }
})

test('other drives, shares and bare remote paths lie under no anchor', () => {
  for (const local of [TOP.replace('C:', 'D:'), '\\\\wsl$\\Ubuntu\\home', '/srv/app', 'C:\\srv\\app', `${TOP}\\..\\..\\machines.json`]) {
    assert.equal(anchors.locate(local), undefined, local)
  }
})

test('a target that the GUI hands back is the same file', () => {
  for (const path of ['/srv/App/x', '/c/x', '/srv/App/a:b', '/srv/App/a\\b']) {
    const file = { machine: 'box-1', path, real: path }
    assert.deepEqual(fileOf(targetOf(file, place)), file)
    assert.equal(targetOf(file).displayPath, path)
  }
})

test('what DSH has joined is POSIX again, and what a model wrote stays', () => {
  assert.equal(withSlashes('\\srv\\app\\SKILL.md'), '/srv/app/SKILL.md')
  for (const path of ['a\\b', '/srv/a\\b', 'C:\\work', '\\\\wsl$\\Ubuntu\\home']) assert.equal(withSlashes(path), path)
  assert.equal(unspell(`Base: ${TOP}\\srv\\my app\\skills\nUse a\\b.`, place), 'Base: /srv/my app/skills\nUse a\\b.')
})
