// What the providers share. DSH loads each as a plugin of its own, and none may depend on another
// to serve a local session.

import { join } from 'node:path'
import { Anchors, dshHome } from './anchors.js'
import { Service } from './service.js'

export const home = dshHome()
export const anchors = new Anchors(join(home, 'dshremote'))
export const service = new Service(home)
