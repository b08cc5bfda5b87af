import { randomInt } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import type { Api } from 'lacre/sdk'
import type { RouteResponse } from './receiver.ts'

// The event types and tenants of a fictional CRM.

export function pickRandom<Item>(items: readonly Item[]): Item {
  return items[randomInt(items.length)] as Item
}

const createDeal = (stage: string): object => ({
  id: randomInt(10_000, 99_999),
  title: pickRandom(['Plano anual', 'Renovação de contrato', 'Implantação', 'Licenças adicionais']),
  stage,
  amount_cents: randomInt(50, 9000) * 1000,
  currency: 'BRL',
})

export const EVENT_TYPES = [
  { name: 'deal.created', description: 'A deal entered the pipeline.', createData: () => createDeal('new') },
  { name: 'deal.won', description: 'A deal was closed as won.', createData: () => createDeal('won') },
  { name: 'deal.lost', description: 'A deal was closed as lost.', createData: () => createDeal('lost') },
  {
    name: 'lead.created',
    description: 'A lead came in from a form, an import or the API.',
    createData: () => ({
      id: randomInt(10_000, 99_999),
      source: pickRandom(['site', 'whatsapp', 'referral']),
    }),
  },
  {
    name: 'invoice.paid',
    description: 'An invoice was paid in full.',
    createData: () => ({
      number: `NF-${randomInt(1000, 9999)}`,
      method: pickRandom(['pix', 'boleto', 'card']),
    }),
  },
]

interface SampleEndpoint extends Api.EndpointCreate {
  subdomain: string
  getResponse(hoursAgo: number): RouteResponse | Promise<RouteResponse>
}

const OK_RESPONSE: RouteResponse = [200, '{"received":true}']
const SERVER_ERROR_RESPONSE: RouteResponse = [500, '{"error":"could not connect to the database"}']
const UNAVAILABLE_RESPONSE: RouteResponse = [503, 'Service temporarily unavailable']

const simulateSuccess = (hoursAgo: number): Promise<RouteResponse> =>
  delay(randomInt(25, 60) + 15 * Math.sin(hoursAgo / 2), OK_RESPONSE)
const simulateFlakiness = async (hoursAgo: number): Promise<RouteResponse> =>
  randomInt(25) === 0 ? UNAVAILABLE_RESPONSE : simulateSuccess(hoursAgo)

export const TENANTS: { id: string; name: string; endpoints: SampleEndpoint[] }[] = [
  {
    id: 'aurora',
    name: 'Aurora Logística',
    endpoints: [
      {
        subdomain: 'legado',
        description: 'Integração antiga',
        event_types: ['lead.created'],
        schemes: ['standard', 'timestamped'],
        getResponse: (hoursAgo) => (hoursAgo < 9 ? [410, 'Gone'] : simulateSuccess(hoursAgo)),
      },
      {
        subdomain: 'financeiro',
        description: 'Conciliação de pagamentos',
        event_types: ['invoice.paid', 'deal.won'],
        retry_schedule: [60, 300, 1800],
        getResponse: (hoursAgo) =>
          hoursAgo < 3 ? delay(140, SERVER_ERROR_RESPONSE) : simulateSuccess(hoursAgo),
      },
      {
        subdomain: 'bi',
        description: 'Painel de vendas',
        event_types: ['deal.*'],
        getResponse: simulateFlakiness,
      },
      { subdomain: 'erp', description: 'Pedidos no ERP', getResponse: simulateSuccess },
    ],
  },
  {
    id: 'ipe',
    name: 'Ipê Seguros',
    endpoints: [
      { subdomain: 'api', description: 'Emissão de apólices', getResponse: simulateFlakiness },
      {
        subdomain: 'marketing',
        description: 'Campanhas',
        event_types: ['lead.created'],
        getResponse: (hoursAgo) =>
          hoursAgo < 1.5 ? [401, '{"error":"invalid token"}'] : simulateSuccess(hoursAgo),
      },
    ],
  },
  {
    id: 'mare',
    name: 'Maré Alta Turismo',
    endpoints: [
      {
        subdomain: 'reservas',
        description: 'Reservas',
        getResponse: (hoursAgo) =>
          Math.abs(hoursAgo - 14) < 0.6 ? UNAVAILABLE_RESPONSE : simulateSuccess(hoursAgo),
      },
    ],
  },
  {
    id: 'cerrado',
    name: 'Cerrado Agro',
    endpoints: [{ subdomain: 'hooks', description: 'Data warehouse', getResponse: simulateSuccess }],
  },
]
