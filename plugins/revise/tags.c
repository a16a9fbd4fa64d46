/* The tags that reviewers give in their replies. */
#include "lib/mail/text.h"
#include "revise.h"

static const char personal[] =
	"(?i)^((?:reviewed|acked|tested|reported|reported-and-tested|suggested)-by):"
	"\\s*+([^<>]{0,100}?)\\s*<?([^<>@\\s]{1,100}@[^<>@\\s]{1,100})>?(\\s+#.{0,100})?$";
static const char factual[] =
	"^(?:Fixes: [0-9a-f]{12,40} \\(\".{1,200}\"\\)|Closes: https?://\\S{1,300}|"
	"Cc: <?stable@vger\\.kernel\\.org>?(?: +#.{0,100})?)$";

static void offer(json_t *offers, unsigned part, const char *tag, const kf_email *reply)
{
	g_autofree char *plain = kf_pattern_replace("[\\x01-\\x20\\x7f]+", tag, " ");
	json_t *from = reply->kind == KF_EMAIL_BOT ? NULL : name_and_address(reply);

	json_array_append_new(offers, json_pack("{s:i, s:o, s:o*}", "Patch", part, "Tag",
						json_of(plain), "From", from));
}

/* Nobody can vouch in another's name. */
static bool is_senders_own(const kf_groups *tag, const kf_email *reply)
{
	g_autofree char *name = kf_pattern_group(tag, 2);
	g_autofree char *address = kf_pattern_group(tag, 3);

	return g_ascii_strcasecmp(address, reply->sender) == 0 || kf_same_title(name, reply->name);
}

void collect_tags(json_t *offers, const kf_email *reply, unsigned part, json_t *notes)
{
	g_autofree char *words = kf_text_own_words(reply->body);
	g_auto(GStrv) lines = g_strsplit(words, "\n", -1);
	kf_groups tag;

	for (GStrv line = lines; *line; line++) {
		g_strstrip(*line);

		/* Below its own diff, they would be that patch's. */
		bool is_fact = kf_pattern_match(factual, *line, NULL) && !*reply->diff &&
			       reply->kind != KF_EMAIL_BOT;
		bool is_personal = kf_pattern_match(personal, *line, &tag);

		if (is_fact || (is_personal && is_senders_own(&tag, reply)))
			offer(offers, part, *line, reply);
		else if (is_personal)
			json_array_append_new(notes,
					      json_sprintf("'%s' was not taken: it came from %s.",
							   *line, reply->sender));
	}
}
