// "@" offers the machine's files in a remote session, and this computer's in a local one.

import assert from 'node:assert/strict'
import { button, finishTurn, gone, goTo, isAt, openFlow, shows, story, tool, world } from '../rig.mjs'

await world.far('mkdir -p src/billing node_modules/pkg; touch README.md src/main.go node_modules/pkg/invoice.js; echo "due in 30 days" >src/billing/invoice.go')
await world.near('mkdir local; touch local/invitation.txt')
await world.cli('machine', 'add', 'box', `dev@${await world.address()}`, '--identity', await world.identity())

await story(async ({ page }) => {
  const composer = page.getByPlaceholder(/Describe what you want|Message the agent/)
  const menu = page.getByRole('listbox')
  const offer = (text) => menu.getByRole('option').filter({ hasText: text }).first()
  const type = async (text) => {
    await composer.fill('')
    await composer.pressSequentially(text)
  }
  const open = async (tab, path, folder) => {
    const flow = await openFlow(page, tab)
    await flow.locator('[aria-busy=false] [aria-current=location]').waitFor()
    await goTo(flow, path)
    await isAt(flow, folder)
    await button(flow, 'Open').click()
    await gone(flow)
  }

  await open('Remote', '/srv/app', 'app')
  await shows(page.getByRole('region', { name: 'Machine' }), '/srv/app')
  await type('@')
  await offer('README.md').waitFor()
  await offer('src').waitFor()
  assert.doesNotMatch(await menu.innerText(), /dshremote|node_modules/)
  await type('@src/')
  await offer('billing').waitFor()
  await offer('main.go').waitFor()

  // The chosen path is the one that the model can read.
  await type('When is @inv')
  await offer('invoice.go').waitFor()
  assert.doesNotMatch(await menu.innerText(), /invoice\.js/)
  await offer('invoice.go').click()
  await gone(menu)
  await composer.press('Enter')
  assert.match(await world.nextTurn(), /When is .*src\/billing\/invoice\.go/)
  assert.match(await tool('read', { file_path: 'src/billing/invoice.go' }), /due in 30 days/)

  // A file that the agent makes is offered next.
  await tool('write', { file_path: 'src/billing/quota.go', content: 'package billing\n' })
  await finishTurn(page, 'In 30 days.')
  // No local program is handed the anchor's path, or a local file of the same path.
  await button(page, 'src/billing/quota.go').first().click()
  await shows(page, 'This file is on another machine')
  await page.keyboard.press('Escape')
  await type('@quota')
  await offer('quota.go').waitFor()
  await composer.fill('')

  await open('Local', '/home/other/local', 'local')
  await gone(page.getByRole('region', { name: 'Machine' }))
  await type('@inv')
  await offer('invitation.txt').waitFor()
  assert.doesNotMatch(await menu.innerText(), /invoice/)
})
