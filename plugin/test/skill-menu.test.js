import assert from 'node:assert/strict'
import { registerHooks } from 'node:module'
import { join } from 'node:path'
import { test } from 'node:test'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { home, service } from '../lib/runtime.js'

const installedDsh = new URL('../../.tools/dsh/', import.meta.url).href
registerHooks({ resolve: (specifier, context, next) => next(specifier, specifier.startsWith('@deepseek-ai/') ? { ...context, parentURL: installedDsh } : context) })
const { findForSkillMenu } = await import('../lib/skill-menu.js')

const top = join(home, 'dshremote/anchors/box-1')

test('the page finds a project and its skills in two round trips, and keeps no answer', async (t) => {
  // The calls of one turn of the event loop share a round trip.
  let trips = 0
  let trip
  t.mock.method(service, 'ask', async (_operation, { path }) => {
    await (trip ??= nextTurn().then(() => ((trip = undefined), trips++)))
    return { result: { target: { path } } }
  })
  for (const expected of [2, 4]) {
    for (const name of ['srv/app/.git', 'srv/.git', '.git', 'srv/app/.dsh/skills', 'srv/app/.agents/skills']) {
      assert.equal((await findForSkillMenu(join(top, name))).target.path, join(top, name))
    }
    assert.equal(trips, expected)
    await nextTurn()
    await nextTurn()
  }
})

test('other paths are left alone', () => {
  for (const path of [join(top, 'srv/skills'), join(top, '../.git'), join(home, '.dsh/skills'), '.git']) assert.equal(findForSkillMenu(path), undefined, path)
})
