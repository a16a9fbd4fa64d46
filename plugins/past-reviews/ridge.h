/*
 * Ridge regression from a patch's traits to the categories of its review, fitted anew for each
 * patch. Nothing is stored, so what a caller hides has taught it nothing.
 */
#pragma once

#include "archive.h"

typedef struct {
	const past_series *series;
	kf_classes categories;
	/* Set by weigh_examples(). */
	double likeness; /* to the patch in hand */
	double weight;   /* of its categories in the prediction; may be negative */
} example;

/* EXAMPLES is of example, and not empty. All traits' numbers are below VOCABULARY. */
void weigh_examples(GArray *examples, const GArray *traits, unsigned vocabulary);

/* The share of the examples that have the category, and that corrected by their weights. */
double usual_chance(const GArray *examples, unsigned category);
double predicted_chance(const GArray *examples, unsigned category);
