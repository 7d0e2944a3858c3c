// Who may call, what a call may say, and what a failure of ours costs.

import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { text } from 'node:stream/consumers'
import { button, dialog, gone, openSettings, shot, shows, story, world } from '../rig.mjs'

const ENDPOINTS = ['watch', 'answer', 'parse', 'offers', 'import', 'save', 'remove', 'restore', 'connect', 'test', 'folders', 'make-folder', 'pick', 'distros', 'use-distro', 'pick-local', 'openable', 'local-picker']
const envelope = (method, payload) => JSON.stringify({ type: 'client-request', rpcId: '1', method, payload })

// With a display and a zenity, DSH serves the native chooser. This one chooses what ~/choice names, or cancels.
await world.near(`mkdir bin local second; printf '#!/bin/sh\\ncat /home/other/choice\\n' >bin/zenity; chmod +x bin/zenity`)

await story(async ({ page, url }) => {
  const post = async (endpoint, payload, headers = {}) => {
    const sent = request(`${url}/dshremote/${endpoint}`, { method: 'POST', headers: { 'content-type': 'application/json', ...headers } }).end(envelope(endpoint, payload))
    const [response] = await once(sent, 'response')
    const body = await text(response)
    return response.statusCode === 200 ? JSON.parse(body).result.value : response.statusCode
  }
  for (const endpoint of ENDPOINTS) {
    assert.equal(typeof (await post(endpoint, {}, { origin: url })), 'object', endpoint)
    assert.equal(await post(endpoint, {}, { origin: 'https://other.example' }), 403, endpoint)
    assert.equal(await post(endpoint, {}, { host: 'lan.example' }), 403, endpoint)
  }

  // A real page of another origin.
  const elsewhere = createServer((_, response) => response.end('elsewhere')).listen(0, '127.0.0.1')
  await once(elsewhere, 'listening')
  const foreign = await page.context().newPage()
  await foreign.goto(`http://127.0.0.1:${elsewhere.address().port}`)
  const refusal = foreign.waitForResponse('**/dshremote/save')
  await foreign.evaluate(([target, body]) => fetch(target, { method: 'POST', mode: 'no-cors', body }).then(() => {}, () => {}), [`${url}/dshremote/save`, envelope('save', { host: '127.0.0.1' })])
  assert.equal((await refusal).status(), 403)
  await foreign.close()

  // The service's other operations are out of a page's reach.
  assert.equal((await post('run', { argv: ['touch', '/tmp/ran'] })).problem.code, 'request')
  assert.equal((await post('save', { host: '127.0.0.1', options: ['ProxyCommand=touch /tmp/ran'] })).problem.code, 'request')
  assert.equal(await world.cli('machine', 'list', '--json'), '[]')

  // Without the service, the page says so and the Local tab still works.
  const binary = await world.binary()
  await world.near(`rm ${binary}; for p in /proc/[0-9]*; do case $(readlink $p/exe) in ${binary}*) kill -9 \${p#/proc/};; esac; done`)
  await shows(await openSettings(page), 'Remote machines are unavailable')
  await shot(page, 'settings-no-service')
  await page.keyboard.press('Escape')
  const flow = dialog(page, 'Select Workspace Directory')
  await world.near('echo ~/local >choice')
  await button(page, 'Add workspace').click()
  await button(flow, 'Choose folder…').waitFor()
  await shot(page, 'flow-native')
  await button(flow, 'Choose folder…').click()
  await gone(flow)
  await page.getByRole('treeitem', { name: 'local' }).waitFor()

  // From then on the chooser opens at once, as DSH's own does. Cancelling it leaves the way to the Remote tab.
  await world.near('echo ~/second >choice')
  await button(page, 'Add workspace').click()
  await page.getByRole('treeitem', { name: 'second' }).waitFor()
  await gone(flow)
  await world.near('rm choice')
  const cancelled = page.waitForResponse(/pickDirectory/)
  await button(page, 'Add workspace').click()
  await cancelled
  await button(flow, 'Choose folder…').waitFor()
  await flow.getByRole('tab', { name: 'Remote' }).click()
  await shows(flow, 'Remote machines are unavailable')

  // A bundle that fails as it loads, starts or draws leaves DSH's page, with DSH's own flow.
  const faults = [['require("react-dom")', 'require("absent")'], ['function addStyles() {', '$& throw new Error("fault");'], ['function DirectoryFlow(flow) {', '$& throw new Error("fault");']]
  for (const [sound, broken] of faults) {
    await page.route('**/plugins/dshremote/client.js*', async (route) => {
      const response = await route.fetch()
      const source = await response.text()
      assert.ok(source.includes(sound), sound)
      await route.fulfill({ response, body: source.replace(sound, broken) })
    })
    await page.reload()
    const picked = page.waitForResponse(/pickDirectory/)
    await button(page, 'Add workspace').click()
    await picked
    assert.equal(await dialog(page, 'Select Workspace Directory').count(), 0)
    await page.unrouteAll()
  }
}, ['DISPLAY=:none', 'PATH=/home/other/bin:/usr/bin:/bin'])
