package cli

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// The errors of this file go on from a flag and its value.
var (
	errNotNumber = errors.New("is not a number such as 2, 0.25 or 1e-3")
	errNotWhole  = errors.New("is not a whole number such as 100")
	errTooLarge  = errors.New("is too large")
)

var (
	decimalSyntax = regexp.MustCompile(`^[-+]?(\d+(_\d+)*[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$`)
	wholeSyntax   = regexp.MustCompile(`^([-+]?)0*(\d+)$`)
	// thousands are groups of three digits. With one comma or point between them,
	// they are a fraction in other countries.
	thousands     = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,.' ]\d{3})+$`)
	kiloSyntax    = regexp.MustCompile(`^(\d{1,9}) ?[kK]$`)
	withoutGroups = strings.NewReplacer("_", "", ",", "", ".", "", "'", "", " ", "")
)

// parseDecimal reads a number in base ten, with a decimal point or comma.
func parseDecimal(text string) (float64, error) {
	text = strings.TrimSpace(text)
	plain := strings.NewReplacer("_", "", ",", ".").Replace(text)
	switch {
	case !decimalSyntax.MatchString(text):
		return 0, respell(text, errNotNumber)
	case thousands.MatchString(text) && strings.Contains(text, ","):
		return 0, fmt.Errorf("can be read in two ways; write %s or %s", withoutGroups.Replace(text), plain)
	}
	number, err := strconv.ParseFloat(plain, 64)
	if err != nil {
		return 0, errTooLarge
	}
	return number, nil
}

// wholeDigits reads a whole number, and spells it plainly. A leading zero means nothing.
func wholeDigits(text string) (string, error) {
	text = strings.TrimSpace(text)
	if thousands.MatchString(text) {
		if strings.Contains(text, ".") { // as printf writes 30.000
			return "", respell(text, errNotWhole)
		}
		text = withoutGroups.Replace(text)
	}
	if match := wholeSyntax.FindStringSubmatch(strings.ReplaceAll(text, "_", "")); match != nil {
		return strings.TrimPrefix(match[1], "+") + match[2], nil
	}
	if number, err := strconv.ParseUint(text, 0, 64); err == nil { // names its base, as 0xff does
		return strconv.FormatUint(number, 10), nil
	}
	const exactBelow = 1 << 53
	if number, err := parseDecimal(text); err == nil && number == math.Trunc(number) && math.Abs(number) < exactBelow {
		return strconv.FormatInt(int64(number), 10), nil // such as 1e6
	}
	return "", respell(text, errNotWhole)
}

func parseWhole(text string) (int, error) {
	digits, err := wholeDigits(text)
	if err != nil {
		return 0, err
	}
	number, err := strconv.Atoi(digits)
	if err != nil {
		return 0, errTooLarge
	}
	return number, nil
}

// respell says how to write what is nearly a number, or else returns the refusal.
func respell(text string, refusal error) error {
	if match := kiloSyntax.FindStringSubmatch(text); match != nil {
		count, _ := strconv.Atoi(match[1]) // the syntax leaves no way to fail
		return fmt.Errorf("can be read in two ways; write %d or %d", count*1024, count*1000)
	}
	if thousands.MatchString(text) {
		return fmt.Errorf("has separators; if they mark thousands, write %s", withoutGroups.Replace(text))
	}
	if number, err := strconv.ParseUint(text, 0, 64); err == nil {
		return fmt.Errorf("is not decimal; write %d", number)
	}
	return refusal
}
