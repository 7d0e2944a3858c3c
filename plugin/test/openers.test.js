// The browser stories click files in DSH 0.1.0. This stands in for the page of later versions.

import assert from 'node:assert/strict'
import { createRequire } from 'node:module'
import { test } from 'node:test'
import { divertRemoteCall } from '../client/openers.ts'

const { Context, Service } = createRequire(new URL('../../.tools/dsh/', import.meta.url))('@deepseek-ai/cordis')

test('a later DSH opens a file by the name that Windows has for it, or not at all', async () => {
  const asked = []
  class Calls extends Service {
    constructor(ctx) {
      super(ctx, 'remote.session')
      Object.defineProperty(this, 'openWorkspacePath', {
        configurable: true,
        get() {
          assert.ok(this.ctx)
          return async (...args) => ({ ok: true, value: asked.push(args) })
        },
      })
    }
  }
  const page = new Context()
  await page.plugin(Calls)
  const open = (...args) => page.get('remote.session').openWorkspacePath(...args)

  const restore = divertRemoteCall(page.get('remote.session'), async (path) => {
    if (path === '/mnt/c/a') return 'C:\\a'
    throw new Error('on another machine')
  })
  assert.equal((await open({ path: '/mnt/c/a', action: 'reveal' }, 'signal')).ok, true)
  const { ok, error } = await open({ path: '/etc/passwd' })
  assert.deepEqual([ok, error.message], [false, 'on another machine'])
  restore()
  await open({ path: '/local' })
  assert.deepEqual(asked, [[{ path: 'C:\\a', action: 'reveal' }, 'signal'], [{ path: '/local' }]])
  assert.equal(divertRemoteCall({}, assert.fail), undefined)
})
