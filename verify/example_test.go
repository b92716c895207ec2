package verify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vatbake/vatbake/verify"
)

func ExampleStored() {
	report, err := verify.Stored(context.Background(), "../testdata/v1/vertex/rig.vat.json", verify.StoredOptions{})
	if err != nil {
		log.Fatal(err) // if values are wrong, report says where
	}
	fmt.Printf("passed: %t, checked: %.0f%%\n", report.Passed, 100*report.Share)
	// Output: passed: true, checked: 100%
}
