import { reloadIfOutdated } from '@/lib/storage/reload-once';

void reloadIfOutdated();
