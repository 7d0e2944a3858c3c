// From a fresh DSH to an agent at work on a server, and through the loss of that machine.

import assert from 'node:assert/strict'
import { ask, button, dialog, field, finishTurn, focused, gone, goTo, isAt, openSettings, PASSWORD, paste, shot, shows, story, tool, world } from '../rig.mjs'

await world.far('echo "port = 80" >app.conf; mkdir -p src tests docs deploy .git ~/notes')
const [, port] = (await world.address()).split(':')

await story(async ({ page }) => {
  const answers = []
  page.on('response', (response) => response.url().includes('/dshremote/') && response.text().then((text) => answers.push(text), () => {}))

  await button(page, 'Choose workspace').first().click()
  const flow = dialog(page, 'Select Workspace Directory')
  await flow.getByRole('tab', { name: 'Remote' }).click()
  await shows(flow, 'No machines yet')
  await shot(page, 'flow-no-machines')

  // A pasted line fills the form.
  await button(flow, 'Add machine').click()
  const form = dialog(page, 'Add machine')
  await focused(field(form, 'Host'))
  await shot(page, 'form-empty')
  await paste(field(form, 'Host'), `ssh -p ${port} dev@127.0.0.1`)
  await form.locator(`input[value="${port}"]`).waitFor()
  assert.equal(await field(form, 'User').inputValue(), 'dev')
  await field(form, 'Name').fill('staging')
  await form.getByRole('radio', { name: 'Password' }).check()

  // The unsaved form fails its test with a wrong password, and passes with the right one.
  const password = form.locator('[type=password]')
  await password.fill('wrong')
  await button(form, 'Test connection').click()
  await shows(form, 'Failed at: Login')
  await shows(form, 'the server refused the password')
  await shows(form, 'Check the user name, and the password or key.')
  await shot(page, 'form-test-failed')
  await password.fill(PASSWORD)
  await form.getByRole('checkbox', { name: 'Remember' }).check()
  await button(form, 'Test connection').click()
  await shows(form, /Ready for the agent|Connected, with notes/)
  const report = await form.getByRole('region', { name: 'Connection test' }).innerText()
  for (const fact of [await world.fingerprint(), 'home /home/dev', 'Linux', 'ripgrep', ' ms']) assert.ok(report.includes(fact), `${fact} in ${report}`)
  assert.equal(await world.cli('machine', 'list', '--json'), '[]')
  await shot(page, 'form-test-passed')

  // Saving logs in with that password, and browsing starts at home.
  await button(form, 'Save').click()
  await isAt(flow, 'dev')
  await flow.getByRole('option', { name: 'notes' }).waitFor()
  await goTo(flow, '/srv')
  await flow.getByRole('option', { name: 'app' }).click()
  await isAt(flow, 'app')
  await shot(page, 'flow-remote')
  await button(flow, 'Open').click()
  await gone(flow)

  const row = page.locator('[role=treeitem][data-dshremote]')
  const strip = page.getByRole('region', { name: 'Machine' })
  await row.and(page.locator('[data-dshremote=staging]')).waitFor()
  await shows(strip, '/srv/app')
  await shows(strip, /Connected · \d+ ms/)
  await shot(page, 'session-new')

  await ask(page, 'Move the app to port 8080.')
  assert.match(await tool('read', { file_path: 'app.conf' }), /port = 80/)
  assert.match(await tool('edit', { file_path: 'app.conf', old_string: '80', new_string: '8080' }), /updated/)
  await finishTurn(page, 'The app now listens on port 8080.')
  assert.equal(await world.far('cat app.conf'), 'port = 8080\n')
  await page.locator('header').getByText('staging').waitFor()
  await shot(page, 'session')

  // The sidebar names the machine in its hover card, its flat list and its search results.
  await row.hover()
  const hoverCard = button(page, 'Copy: staging:/srv/app')
  await hoverCard.getByText('staging:/srv/app', { exact: true }).waitFor()
  await shot(page, 'sidebar-hover')
  await hoverCard.click()
  await shows(hoverCard, 'Copied')
  await shows(hoverCard, 'staging:/srv/app')
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), 'staging:/srv/app')
  assert.equal(await row.count(), 1)
  const groupBy = async (name) => {
    await button(page, 'View options').click()
    await page.getByRole('menuitem', { name }).click()
  }
  const session = page.locator('[role=treeitem][aria-selected][data-dshremote=staging]')
  await groupBy('In one list')
  await session.waitFor()
  await shot(page, 'sidebar-flat')
  await groupBy('WorkSpace')
  await gone(session)
  await button(page, 'Search sessions').click()
  await page.getByPlaceholder('Search sessions...').fill('Scripted')
  await session.waitFor()
  await shot(page, 'sidebar-search')
  await button(page, 'Clear search').click()

  // Removing the machine names the workspace that it strands.
  const settings = await openSettings(page)
  const card = settings.getByRole('article', { name: 'staging' })
  await shows(card, /Connected · \d+ ms/)
  await button(card, 'Test connection').click()
  await shows(card, /Ready for the agent|Connected, with notes/)
  await shot(page, 'settings-tested')
  await button(card, 'Remove').click()
  const removal = dialog(page, 'Remove staging?')
  await shows(removal, '/srv/app')
  await focused(button(removal, 'Cancel'))
  await shot(page, 'settings-remove')
  await button(removal, 'Remove').click()
  await gone(removal)
  await shows(card, 'These workspaces are stranded')
  await shot(page, 'settings-stranded')
  await page.keyboard.press('Escape')

  await shows(strip, 'staging was removed')
  await row.and(page.locator('[data-dshremote="Removed · staging"]')).waitFor()
  await ask(page, 'Check it.')
  assert.match(await tool('read', { file_path: 'app.conf' }), /machine is no longer configured/)
  await finishTurn(page, 'I cannot reach the machine.')
  await shows(page, 'machine is no longer configured')
  await shot(page, 'session-stranded')

  // Added again, it has forgotten the password, and the same session resumes.
  await button(strip, 'Add it again').click()
  const question = dialog(page, 'Password for staging')
  await field(question, 'Password').fill(PASSWORD)
  await page.keyboard.press('Enter')
  await shows(strip, /Connected/)
  await ask(page, 'Try again.')
  assert.match(await tool('read', { file_path: 'app.conf' }), /port = 8080/)
  await finishTurn(page, 'It is on 8080.')

  assert.ok(answers.length > 10 && !answers.some((answer) => answer.includes(PASSWORD)), 'no answer holds the password')
  assert.equal(await world.near(`grep -rlF '${PASSWORD}' /run/dsh ~ --exclude-dir=profiles || true`), '')
})
