import { en } from './en.js'
import { host } from './host.js'
import { translator } from './phrases.js'
import { servicePhrases, systemPhrases } from './zh-phrases.js'
import { zh } from './zh.js'

const NAMESPACE = 'dshremote'
const inChinese = translator({ ...servicePhrases, ...systemPhrases })

export type Key = keyof typeof en

export function registerText(): () => void {
  const disposers = [host.locale.register(NAMESPACE, 'en', en), host.locale.register(NAMESPACE, 'zh', zh)]
  return () => disposers.forEach((dispose) => dispose())
}

export function t(key: Key, values?: Record<string, string | number>): string {
  return host.locale.bind(NAMESPACE)(key, values)
}

/** For a key made of what the service sent, which we may have no words for. */
export function tryT(key: string, values?: Record<string, string | number>): string | undefined {
  return Object.hasOwn(en, key) ? t(key as Key, values) : undefined
}

/** The service's own words start in lower case, to be part of a sentence. */
export function sentence(text: string): string {
  return /^[a-z]+[ ,]/.test(text) && !/^(ssh|sh|rg|ripgrep) /.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text
}

/** What the service said, in the page's language as far as we have the words. */
export function spoken(text: string): string {
  return t('language') === 'zh' ? inChinese(text) : text
}

/** The service's advice is the more exact, but ours is better than one in another language. */
export function advice(stage: string | undefined, fix: string | undefined): string | undefined {
  const general = tryT(`fix.${stage}`)
  if (!fix) return general
  if (spoken(fix) !== fix) return `${spoken(fix)}。`
  return general === undefined || t('language') === 'en' ? `${sentence(fix)}.` : general
}
