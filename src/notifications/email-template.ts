import type { Locale } from '../domain/access.ts'
import type { NotificationPayload } from '../domain/notification.ts'
import { DAY, HOUR, MINUTE, SECOND } from '../lib/clock.ts'
import type { NotificationMessageRow } from '../store/index.ts'

interface EmailTemplate {
  greeting: string
  labels: Record<'account' | 'address' | 'description' | 'failingSince' | 'id', string>
  failing: { subject: string; introduction: string; steps: string[]; conclusion: string }
  disabled: { subject: string; introduction: string; steps: string[]; conclusion: string }
  goneIntroduction: string
  stepsHeading: string
  footer: string
}

interface TemplateParams {
  brand: string
  host: string
  /** How long an endpoint may fail before it is disabled. */
  disablePeriod: string
}

const TEMPLATES_BY_LOCALE: Record<Locale, (names: TemplateParams) => EmailTemplate> = {
  en: ({ brand, host, disablePeriod }) => ({
    greeting: 'Hello,',
    labels: {
      account: 'Account',
      address: 'Address',
      description: 'Description',
      failingSince: 'Failing since',
      id: 'Endpoint ID',
    },
    failing: {
      subject: `${brand}: webhooks to ${host} are failing`,
      introduction: `${brand} is unable to deliver webhooks (automatic updates) to one of your systems. At least one has run out of attempts, so that system may be missing information.`,
      steps: [
        'Forward this email to whoever looks after that system. The webhooks page shows the error of each attempt.',
        'Once it is fixed, open the endpoint on the webhooks page and send a test.',
        'On the same page, resend the deliveries that failed.',
      ],
      conclusion: `New events are still being sent. If the failures last ${disablePeriod}, the endpoint will be disabled.`,
    },
    disabled: {
      subject: `${brand}: webhooks to ${host} have been disabled`,
      introduction: `${brand} has stopped sending webhooks (automatic updates) to one of your systems, because deliveries to it kept failing for ${disablePeriod}.`,
      steps: [
        'Forward this email to whoever looks after that system. The webhooks page shows the error of each attempt.',
        'Once it is fixed, open the endpoint on the webhooks page, send a test and enable it again.',
        'On the same page, replay the events that it missed. They are not sent automatically.',
      ],
      conclusion:
        'Nothing is sent to this address until you enable it. If you no longer use it, you can ignore this email.',
    },
    goneIntroduction: `${brand} has stopped sending webhooks (automatic updates) to one of your systems, because it answered that the address no longer exists (HTTP 410).`,
    stepsHeading: 'What to do:',
    footer: `You are receiving this because you are a webhook contact for this ${brand} account.`,
  }),
  'pt-BR': ({ brand, host, disablePeriod }) => ({
    greeting: 'Olá,',
    labels: {
      account: 'Conta',
      address: 'Endereço',
      description: 'Descrição',
      failingSince: 'Falhando desde',
      id: 'ID do endpoint',
    },
    failing: {
      subject: `${brand}: os webhooks para ${host} estão falhando`,
      introduction:
        'Não estamos conseguindo entregar os webhooks (avisos automáticos) a um dos seus sistemas. Pelo menos um deles esgotou as tentativas, e por isso podem estar faltando informações nesse sistema.',
      steps: [
        'Encaminhe este e-mail para quem cuida desse sistema. A página de webhooks mostra o erro de cada tentativa.',
        'Depois da correção, abra o endpoint na página de webhooks e envie um teste.',
        'Na mesma página, reenvie as entregas que falharam.',
      ],
      conclusion: `Os novos eventos continuam sendo enviados. Se as falhas durarem ${disablePeriod}, o endpoint será desativado.`,
    },
    disabled: {
      subject: `${brand}: os webhooks para ${host} foram desativados`,
      introduction: `Paramos de enviar os webhooks (avisos automáticos) a um dos seus sistemas, porque as entregas falharam durante ${disablePeriod}.`,
      steps: [
        'Encaminhe este e-mail para quem cuida desse sistema. A página de webhooks mostra o erro de cada tentativa.',
        'Depois da correção, abra o endpoint na página de webhooks, envie um teste e reative-o.',
        'Na mesma página, reenvie os eventos que ele deixou de receber. Eles não são enviados automaticamente.',
      ],
      conclusion:
        'Nada será enviado a esse endereço até que você o reative. Se ele não é mais usado, pode ignorar este e-mail.',
    },
    goneIntroduction:
      'Paramos de enviar os webhooks (avisos automáticos) a um dos seus sistemas, porque ele respondeu que o endereço não existe mais (HTTP 410).',
    stepsHeading: 'O que fazer:',
    footer: `Você recebeu este e-mail por estar entre os contatos de webhooks desta conta (${brand}).`,
  }),
}

const DURATION_UNITS = Object.entries({ day: DAY, hour: HOUR, minute: MINUTE, second: SECOND })

function formatLocalizedDuration(locale: Locale, durationMs: number): string {
  const [unit, unitMs] = DURATION_UNITS.find(([, unitMs]) => durationMs % unitMs === 0) ?? ['second', SECOND]
  return new Intl.NumberFormat(locale, { style: 'unit', unit, unitDisplay: 'long' }).format(
    durationMs / unitMs,
  )
}

function formatLocalizedTime(locale: Locale, time: string): string {
  return `${new Date(time).toLocaleString(locale, { dateStyle: 'long', timeStyle: 'short', timeZone: 'UTC' })} (UTC)`
}

/**
 * Removes line breaks and bidirectional controls, so that user input cannot forge a paragraph or reorder
 * text.
 */
function toSingleLine(text: string): string {
  return text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim()
}

/** The email is plain text, so no value needs HTML escaping. */
export function renderEmail(
  { type, payload: json, locale: contactLocale }: NotificationMessageRow,
  brand: string,
  disableAfterMs: number,
): { subject: string; text: string } {
  const payload: NotificationPayload = JSON.parse(json)
  const locale = contactLocale ?? 'en'
  const host = payload.endpoint_url === null ? payload.endpoint_id : new URL(payload.endpoint_url).host
  const template = TEMPLATES_BY_LOCALE[locale]({
    brand,
    host,
    disablePeriod: formatLocalizedDuration(locale, disableAfterMs),
  })
  const { subject, introduction, steps, conclusion } =
    type === 'endpoint.failing' ? template.failing : template.disabled
  const { labels } = template
  const details = [
    [labels.account, payload.tenant_name ?? payload.tenant],
    [labels.address, payload.endpoint_url],
    [labels.description, payload.endpoint_description],
    [labels.failingSince, payload.failing_since && formatLocalizedTime(locale, payload.failing_since)],
    [labels.id, payload.endpoint_id],
  ]
  const paragraphs = [
    template.greeting,
    type === 'endpoint.disabled' && payload.disabled_reason === 'gone'
      ? template.goneIntroduction
      : introduction,
    details.flatMap(([label, value]) => (value ? `${label}: ${toSingleLine(value)}` : [])).join('\n'),
    [template.stepsHeading, ...steps.map((step, index) => `${index + 1}. ${step}`)].join('\n'),
    conclusion,
    template.footer,
  ]
  return { subject, text: `${paragraphs.join('\n\n')}\n` }
}
