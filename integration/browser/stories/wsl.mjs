// WSL distributions, over the stand-in wsl.exe. DSH plays one that runs in a distribution itself, so
// scripts stand in for its wslpath, for the folder chooser and for Windows' way to open a file.

import assert from 'node:assert/strict'
import { ask, button, dialog, field, finishTurn, gone, goTo, isAt, openFlow, openSettings, shot, shows, story, tool, world } from '../rig.mjs'

const script = (name, text) => world.near(`mkdir -p bin; cat >bin/${name} <<'END'\n#!/bin/sh\n${text}\nEND\nchmod +x bin/${name}`)
const choose = (folder) => world.near(`cat >choice <<'END'\n${folder}\nEND`)
await script('zenity', 'cat /home/other/choice')
await script('wslpath', 'printf "%s\\n" "$2"')
await script('powershell.exe', 'printf "%s\\n" "$3" >>/home/other/opened')

await story(async ({ page }) => {
  const strip = page.getByRole('region', { name: 'Machine' })
  const distros = page.getByRole('group', { name: 'WSL distributions' })

  // Without WSL, nothing of it shows.
  const listed = page.waitForResponse('**/dshremote/distros')
  let flow = await openFlow(page, 'Remote')
  await listed
  await shows(flow, 'No machines yet')
  assert.equal(await flow.getByText('WSL').count(), 0)
  await page.keyboard.press('Escape')

  // A listing that fails says why.
  await script('wsl.exe', 'echo "Error code: Wsl/Service/E_ACCESSDENIED"; exit 255')
  flow = await openFlow(page, 'Remote')
  await shows(flow, /Cannot list the WSL distributions.*E_ACCESSDENIED/)
  await page.keyboard.press('Escape')
  await world.near('rm bin/wsl.exe')

  await world.installWSL()
  await world.addDistros('Ubuntu', 'docker-desktop', 'Debian')
  await world.far('mkdir ~/project /mnt/c/work; echo hello >/mnt/c/work/note.txt')
  flow = await openFlow(page, 'Remote')
  await button(distros, 'Debian Stopped').waitFor()
  assert.equal(await distros.getByRole('button').count(), 3)
  await shot(page, 'wsl-list')
  await button(distros, 'Ubuntu Stopped · default').click()
  await isAt(flow, 'dev')
  await button(distros, 'Ubuntu Running · default').waitFor()
  await shot(page, 'wsl-folders')
  await goTo(flow, 'C:\\work')
  await isAt(flow, 'work')
  await goTo(flow, '\\\\wsl$\\Debian\\home')
  await shows(flow, 'is in the WSL distribution Debian')

  // In the Local tab, a folder on a share goes to its distribution, and one on a drive to the chosen one.
  await choose('\\\\wsl.localhost\\Debian\\home\\dev\\project')
  await flow.getByRole('tab', { name: 'Local' }).click()
  await gone(flow)
  await shows(strip, '/home/dev/project')
  await shows(strip, 'Debian')
  await world.near('rm choice')
  await button(page, 'Add workspace').click()
  await button(flow, 'Choose folder…').waitFor()
  await field(flow, 'Run commands in').selectOption('Ubuntu')
  await choose('\\\\nas\\share')
  await button(flow, 'Choose folder…').click()
  await shows(flow, 'Only a folder on a Windows drive')
  await shot(page, 'wsl-run-in')
  await choose('C:\\work')
  await button(flow, 'Choose folder…').click()
  await shows(strip, '/mnt/c/work')
  await shows(strip, 'Ubuntu')

  // A clicked file is opened by a path that Windows knows.
  await ask(page, 'Look around')
  assert.match(await tool('bash', { command: 'echo $DSH_WSL_DISTRO $PWD', description: 'Where' }), /Ubuntu \/mnt\/c\/work/)
  assert.match(await tool('read', { file_path: 'note.txt' }), /hello/)
  assert.match(await tool('read', { file_path: '/etc/passwd' }), /dev:x/)
  await finishTurn(page, 'Seen.')
  for (const file of ['note.txt', '/etc/passwd']) {
    const opened = page.waitForResponse(/openPath/)
    await button(page, file).click()
    await opened
  }
  assert.equal(await world.near('cat opened'), "Invoke-Item -LiteralPath 'C:\\work\\note.txt'\nInvoke-Item -LiteralPath '\\\\wsl.localhost\\Ubuntu\\etc\\passwd'\n")

  // The settings list them too, and a distribution has a form of its own.
  const settings = await openSettings(page)
  await world.addDistros('Alpine')
  await button(distros, 'Refresh the distributions').click()
  await button(distros, 'Alpine Stopped').waitFor()
  const card = settings.getByRole('article', { name: 'Debian' })
  await button(card, 'Edit').click()
  const form = dialog(page, 'Edit Debian')
  await field(form, 'User').fill('two words')
  await button(form, 'Save').click()
  await shows(form, 'This cannot be a user name.')
  await field(form, 'User').fill('other')
  await button(form, 'Test connection').click()
  await shows(form, 'home /home/other')
  await shows(form, 'Ready for the agent')
  await shot(page, 'wsl-form')
  await button(form, 'Save').click()
  await shows(card, 'wsl:other@Debian')
  await shot(page, 'wsl-settings')
}, ['WSL_DISTRO_NAME=Home', 'DISPLAY=:none', 'PATH=/home/other/bin:/usr/bin:/bin'])
