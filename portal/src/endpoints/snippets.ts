// The snippets use only standard libraries, since a receiver may not have the SDK.

type Snippets = Record<'Node.js' | 'Python' | 'PHP', string>

export function createTimestampedSnippets(header: string): Snippets {
  return {
    'Node.js': `import { createHmac, timingSafeEqual } from 'node:crypto'

export function isAuthentic(rawBody, headers, secret) {
  const parts = (headers['${header.toLowerCase()}'] ?? '').split(',')
  const t = parts.find((part) => /^t=\\d+$/.test(part))?.slice(2)
  if (!secret || !t || Math.abs(Date.now() / 1000 - t) > 300) return false
  const hmac = createHmac('sha256', secret).update(t + '.').update(rawBody)
  const expected = Buffer.from('v1=' + hmac.digest('hex'))
  return parts
    .map((part) => Buffer.from(part))
    .filter((part) => part.length === expected.length)
    .some((part) => timingSafeEqual(part, expected))
}`,
    Python: `import hmac, re, time

def is_authentic(raw_body: bytes, headers, secret: str) -> bool:
    parts = headers.get("${header}", "").encode().split(b",")
    t = next((p[2:] for p in parts if re.fullmatch(rb"t=\\d{1,12}", p)), None)
    if not secret or not t or abs(time.time() - int(t)) > 300:
        return False
    digest = hmac.digest(secret.encode(), t + b"." + raw_body, "sha256")
    expected = b"v1=" + digest.hex().encode()
    return any(hmac.compare_digest(part, expected) for part in parts)`,
    PHP: `<?php

function isAuthentic(string $rawBody, string $secret): bool
{
    $header = $_SERVER['HTTP_${header.toUpperCase().replaceAll('-', '_')}'] ?? '';
    if (!$secret || !preg_match('/(?:^|,)t=(\\d+)/', $header, $t)) return false;
    if (abs(time() - (int) $t[1]) > 300) return false;
    $expected = 'v1=' . hash_hmac('sha256', "$t[1].$rawBody", $secret);
    foreach (explode(',', $header) as $part) {
        if (hash_equals($expected, $part)) return true;
    }
    return false;
}`,
  }
}
