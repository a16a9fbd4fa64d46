#include "ingest/sources/sources.h"
#include "lib/each.h"
#include "lib/mail/text.h"
#include "lib/mbox/subject.h"

/* A title that is on more pages than this is too common to mean one patch. */
#define MOST_PAGES_OF_A_SEARCH 10

static void add_comment(intake *in, const json_t *comment, const json_t *patch)
{
	const json_t *person = json_object_get(comment, "submitter");
	g_autofree char *from =
		g_strdup_printf("%s <%s>", text_of(person, "name"), text_of(person, "email"));
	g_autofree char *subject = g_strconcat("Re: ", text_of(patch, "name"), NULL);
	g_autoptr(kf_email) email = kf_email_compose(&(kf_email_fields){
		.id = text_of(comment, "msgid"),
		.in_reply_to = text_of(json_object_get(comment, "headers"), "In-Reply-To"),
		.references = text_of(patch, "msgid"),
		.date = text_of(comment, "date"),
		.from = from,
		.subject = *text_of(comment, "subject") ? text_of(comment, "subject") : subject,
		.text = text_of(comment, "content"),
	});

	if (email)
		add_mail(in, email, RANK_DATASET);
	else
		intake_broken(in, "%s: a comment has no Message-ID", in->source);
}

static bool read_patch(remote *net, const char *base, const json_t *patch, GError **error)
{
	g_autofree char *mbox = kf_url_resolve(base, text_of(patch, "mbox"));
	g_autofree char *url = kf_url_resolve(base, text_of(patch, "comments"));

	if (mbox && !read_mail_page(net, kf_web_get(net->web, mbox, error), NULL))
		return false;
	while (url && intake_commit(net->in)) {
		g_autoptr(json_t) comments = kf_patchwork_page(net->web, &url, error);

		if (!comments)
			return false;
		kf_json_each(comment, comments)
			add_comment(net->in, comment, patch);
	}
	intake_commit(net->in);
	return true;
}

/* The name is as in "[v2,1/3] title". */
static bool has_title(const json_t *patch, const char *title)
{
	return kf_same_title(kf_subject_parse(text_of(patch, "name")).title.at, title);
}

bool read_patchwork(remote *net, const char *first_url, const char *title, GError **error)
{
	g_autofree char *url = g_strdup(first_url);

	for (int pages = 0;
	     url && intake_goes_on(net->in) && (!title || pages < MOST_PAGES_OF_A_SEARCH);
	     pages++) {
		g_autoptr(json_t) patches = kf_patchwork_page(net->web, &url, error);

		if (!patches)
			return false;
		kf_json_each(patch, patches)
			if ((!title || has_title(patch, title)) &&
			    !read_patch(net, first_url, patch, error))
				return false;
	}
	return true;
}
