// The directory flow in each of its states, by keyboard, beside local workspaces.

import assert from 'node:assert/strict'
import { button, dialog, field, focused, gone, goTo, isAt, openFlow, shot, shows, story, world } from '../rig.mjs'

const MARKUP = '<img src=x onerror=alert(1)> $(touch run)'
await world.far(`cd; mkdir -p app big .cache empty '${MARKUP}'; ln -s /srv/app link; touch file; cd big; seq -f 'part-%.0f' 50000 | xargs mkdir`)
await world.near('mkdir app')
await world.cli('machine', 'add', 'build', `dev@${await world.address()}`, '--identity', await world.identity(), '--color', 'teal')

await story(async ({ page }) => {
  // The Local tab, with DSH's in-app browser.
  let flow = await openFlow(page, 'Local')
  await isAt(flow, 'other')
  await shot(page, 'flow-local')
  await flow.getByRole('option', { name: 'app' }).click()
  await isAt(flow, 'app')
  await button(flow, 'Open').click()
  await page.getByRole('treeitem', { name: 'app' }).waitFor()

  // Offline, loading, and back.
  await world.refuse()
  flow = await openFlow(page, 'Remote')
  await shows(flow, 'The machine is offline')
  await shows(flow, 'Check the port, and that sshd is running.')
  await shot(page, 'flow-offline')
  await world.accept()
  await world.freeze()
  await button(flow, 'Try again').click()
  await shows(flow, 'Loading…')
  await shows(flow, 'Connecting…')
  await shot(page, 'flow-loading')
  await world.thaw()
  await isAt(flow, 'dev')

  const rows = flow.getByRole('listbox').getByRole('option')
  assert.deepEqual(await rows.allInnerTexts(), [MARKUP, 'app', 'big', 'empty', 'link'])
  await flow.getByRole('checkbox', { name: 'Show hidden' }).check()
  await rows.getByText('.cache').waitFor()
  await flow.getByRole('checkbox', { name: 'Show hidden' }).uncheck()

  // Entering a folder is one call.
  await shows(flow, 'Connected')
  const calls = []
  page.on('request', (request) => calls.push(new URL(request.url()).pathname))
  await rows.first().click()
  await isAt(flow, MARKUP)
  assert.deepEqual(calls.filter((path) => path.startsWith('/dshremote/') && !path.endsWith('/watch')), ['/dshremote/folders'])
  assert.equal(await world.far('find ~ /srv -maxdepth 2 -name run'), '')
  await shows(flow, 'No folders here')
  await shot(page, 'flow-empty')

  await goTo(flow, '/root')
  await shows(flow, 'You don’t have permission')
  assert.ok(await button(flow, 'Open').isDisabled())
  await shot(page, 'flow-forbidden')
  await goTo(flow, '/nowhere')
  await shows(flow, 'There is no such folder')
  await goTo(flow, '~/file')
  await shows(flow, 'That is a file')

  // A huge folder draws a screenful, scrolls to its end and filters.
  await goTo(flow, '~/big')
  await isAt(flow, 'big')
  assert.equal(await rows.first().getAttribute('aria-setsize'), '50000')
  assert.ok((await rows.count()) < 100)
  await flow.getByRole('listbox').evaluate((list) => list.scrollTo(0, list.scrollHeight))
  await rows.getByText('part-50000').waitFor()
  await page.keyboard.type('nothing')
  await shows(flow, 'No folder matches')
  assert.ok(await button(flow, 'Open').isDisabled())
  await field(flow, 'Filter, or type a path').fill('4999')
  await page.keyboard.press('ArrowDown')
  await shot(page, 'flow-filter')
  await page.keyboard.press('Enter')
  await isAt(flow, 'part-14999')
  await page.keyboard.press('Backspace')
  await isAt(flow, 'big')
  await button(flow.getByRole('navigation'), 'dev').click()
  await isAt(flow, 'dev')

  // Escape closes only the topmost dialog, and the focus goes back.
  await button(flow, 'New folder').press('Enter')
  const creating = dialog(page, 'New folder')
  await page.keyboard.type('app')
  await page.keyboard.press('Enter')
  await shows(creating, 'That name is taken')
  await shot(page, 'flow-new-folder')
  await page.keyboard.press('Escape')
  await focused(button(flow, 'New folder'))
  await page.keyboard.press('Enter')
  await page.keyboard.type('-新 $HOME')
  await page.keyboard.press('Enter')
  await isAt(flow, '-新 $HOME')
  await world.far(`test -d ~/'-新 $HOME'`)

  // A typed path opens at once. Of two workspaces with one title, only the remote one is marked.
  await focused(field(flow, 'Filter, or type a path'))
  await page.keyboard.type('~/app')
  await page.keyboard.press('ControlOrMeta+Enter')
  await gone(flow)
  await shows(page.getByRole('region', { name: 'Machine' }), '/home/dev/app')
  const marked = page.locator('[role=treeitem][data-dshremote=build]')
  await marked.waitFor()
  assert.equal(await marked.count(), 1)
  await button(page, 'Choose workspace').click()
  await page.locator('[role=menuitem][data-dshremote=build]').waitFor()
  await shot(page, 'workspace-menu')
  await page.locator('[role=menuitem]:not([data-dshremote])', { hasText: /^app$/ }).click()
  await gone(page.getByRole('region', { name: 'Machine' }))
  await marked.hover()
  await marked.getByRole('button').last().click()
  await shows(page.getByRole('region', { name: 'Machine' }), '/home/dev/app')

  flow = await openFlow(page, 'Remote')
  await isAt(flow, 'dev')
  await shot(page, 'flow-recent')
  await button(flow.getByRole('group', { name: 'Recent' }), 'app').click()
  await isAt(flow, 'app')

  // Open takes the folder that the filter has found, not the one around it.
  await button(flow, 'Home').click()
  await isAt(flow, 'dev')
  await page.keyboard.type('emp')
  await button(flow, 'Open').click()
  await shows(page.getByRole('region', { name: 'Machine' }), '/home/dev/empty')
})
