import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

function create() {
  const folder = mkdtempSync(join(tmpdir(), 'unstick-certificate-'));
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(folder, name));
  // As in PentAGI's own certificate, the one alternative name is not the host that people visit.
  const names = '-subj /CN=localhost -addext subjectAltName=DNS:pentagi.local';
  const options = `req -x509 -newkey rsa:2048 -nodes ${names}`.split(' ');
  try {
    execFileSync('openssl', [...options, '-keyout', key, '-out', cert], { stdio: 'pipe' });
    return { key: readFileSync(key), cert: readFileSync(cert) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Self-signed, and shared by all stand-ins of a process. */
export const certificate = create();
