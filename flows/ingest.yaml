name: ingest
description: Add mail, datasets, repositories and syzbot's bugs to the memory. Needs no model.

inputs:
  Sources: {type: [path], doc: "An mbox, mail, maildir, JSON Lines file, git repository or URL"}
  Lore: {type: string, default: "https://lore.kernel.org", doc: The mail archive to ask about syzbot's bugs; empty for none}
  Patchwork: {type: string, default: "https://patchwork.kernel.org", doc: The patchwork to ask; empty for none}
  Cgit: {type: string, default: "https://git.kernel.org/pub/scm/linux/kernel/git", doc: Where the kernel's trees are; empty for none}
  Pause: {type: number, default: 1, doc: Seconds between requests to one host}
  Contact: {type: string, optional: true, doc: "Your URL or address, for the User-Agent"}

outputs: [Bugs, Mails, Versions, Reviews, Fixes, Backports,
          NewMails, NewRecords, NewCommits, ChangedBugs, Broken, Unanswered, Notes]

steps:
  - action: ingest-sources
  - action: memory-index
