import { constructEvent, LacreSignatureVerificationError } from 'lacre/sdk'

export async function POST(request: Request): Promise<Response> {
  try {
    const signature = request.headers.get('Lacre-Signature')
    const event = await constructEvent(await request.arrayBuffer(), signature, process.env.WEBHOOK_SECRET)
    console.log('received', event.type, event.id)
    return new Response()
  } catch (error) {
    if (error instanceof LacreSignatureVerificationError) return new Response(error.reason, { status: 400 })
    throw error
  }
}
