import type { Client } from './client';
import type { CompanionClient } from './companion-client';
import type { Runs } from './runs';
import type { SentPrompts } from './sent-prompts';
import type { SessionIndex } from './session-index';

/** What a connection keeps for one server, which its snapshots and plans share. */
export interface Server {
  client: Client;
  runs: Runs;
  index: SessionIndex;
  companion: CompanionClient;
  sent: SentPrompts;
}
