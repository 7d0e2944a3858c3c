// The ways to add a machine, its form, and a test that is cancelled.

import assert from 'node:assert/strict'
import { button, dialog, field, focused, gone, openSettings, PASSWORD, paste, shot, shows, story, world } from '../rig.mjs'

const identity = await world.identity()
const [, port] = (await world.address()).split(':')
await world.near(`printf 'Host gpu\\n HostName 127.0.0.1\\n Port ${port}\\n User dev\\n IdentityFile ${identity}\\nHost *.internal\\n' >.ssh/config`)
await world.near(`mkdir /run/dsh/remote-workspaces; echo '{"machines": [{"name": "legacy", "host": "localhost", "port": ${port}, "username": "dev"}]}' >/run/dsh/remote-workspaces/machines.json`)
const stored = async (name) => JSON.parse(await world.cli('machine', 'list', '--json')).find((machine) => machine.name === name)

await story(async ({ page }) => {
  const settings = await openSettings(page)
  const card = (name) => settings.getByRole('article', { name })
  await shows(settings, 'No machines yet')
  await button(settings, 'Add gpu').waitFor()
  await shot(page, 'settings-empty')
  await button(settings, 'Add gpu').click()
  await shows(card('gpu'), /Connected · \d+ ms/)
  await button(settings, 'Import legacy').click()
  await shows(card('legacy'), 'Not connected')
  await gone(button(settings, 'Add gpu'))
  await gone(button(settings, 'Import legacy'))

  // Stages show while the test still runs, and it can be cancelled.
  await world.freeze()
  await button(card('legacy'), 'Test connection').click()
  await shows(card('legacy'), 'Network')
  await shows(card('legacy'), 'Testing…')
  await button(card('legacy'), 'Cancel test').click()
  await shows(card('legacy'), 'Test cancelled')
  await world.thaw()
  await shot(page, 'settings-cancelled')

  // Options in a pasted line are named and left out.
  await button(settings, 'Add machine').click()
  const form = dialog(page, 'Add machine')
  await paste(field(form, 'Host'), `ssh -F /tmp/config -o 'ProxyCommand=touch /tmp/ran' -J dev@127.0.0.1:${port} -p ${port} dev@127.0.0.1`)
  await shows(form, 'Left out: -F, ProxyCommand.')
  await field(form, 'Name').fill('GPU')
  await page.keyboard.press('Enter')
  await shows(form, 'Another machine has this name')
  await focused(field(form, 'Name'))
  await shot(page, 'form-faults')
  await field(form, 'Name').fill('inner')

  // The jump host gets a key of its own, and the machine asks for a password.
  await button(form, 'Login…').click()
  const hop = form.last()
  await field(hop, 'Name').fill('gate')
  await hop.getByRole('radio', { name: 'Key file' }).check()
  await field(hop, 'Path of the private key').fill(identity)
  await button(hop, 'Save').click()
  await page.locator('input[value=gate][list]').waitFor()
  await form.getByRole('radio', { name: 'Pink' }).check()
  await button(form, 'Test connection').click()
  await field(dialog(page, 'Password for inner'), 'Password').fill(PASSWORD)
  await page.keyboard.press('Enter')
  await shows(form, 'Login (gate)')
  await shows(form, /Ready for the agent|Connected, with notes/)
  await shot(page, 'form-jump')
  await button(form, 'Save').click()
  await dialog(page, 'Password for inner').waitFor()
  await page.keyboard.press('Escape')
  await shows(card('inner'), 'The login was cancelled')
  await card('inner').scrollIntoViewIfNeeded()
  await shot(page, 'settings-offline')
  const { id: _, ...inner } = await stored('inner')
  assert.deepEqual(inner, { name: 'inner', destination: `dev@127.0.0.1:${port}`, color: '#db61a2', jump: ['gate'] })
  await world.near('test ! -e /tmp/ran')

  await button(card('gate'), 'Remove').click()
  await button(dialog(page, 'Remove gate?'), 'Remove').click()
  await shows(page, 'It is a jump host of another machine')
  await page.keyboard.press('Escape')

  // An edit keeps what only the command line can set, and the page follows the command line.
  await world.cli('machine', 'edit', 'legacy', '--name', 'old', '--option', 'ConnectTimeout=7')
  await button(card('old'), 'Edit').click()
  await field(dialog(page, 'Edit old'), 'Name').fill('older')
  await page.keyboard.press('Enter')
  await card('older').waitFor()
  assert.deepEqual((await stored('older')).options, ['ConnectTimeout=7'])
})
