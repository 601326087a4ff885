import { z } from 'zod';

// zod would probe for eval when the first schema is built, which the page's security policy reports as a violation.
z.config({ jitless: true });
